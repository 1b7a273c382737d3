package udf.library;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;
import scala.PartialFunction;
import scala.runtime.BoxedUnit;

/**
 * An aggregate's result over no rows, beside several DISTINCT aggregates.
 *
 * <p>There Spark aggregates twice, and picks our result with {@code first}. It would give the result over no rows in
 * place of any null, which is right only for its own functions. So that rule is told nothing, and a later one of ours
 * gives the result where {@code first} has no rows.
 */
final class EmptyResults {
  private static final TreeNodeTag<Literal> WITHHELD = new TreeNodeTag<>("result_over_no_rows");
  /** The calls whose results were withheld from the plan that this thread is optimising. */
  private static final ThreadLocal<List<AggregateCall>> PENDING = ThreadLocal.withInitial(ArrayList::new);

  private EmptyResults() {}

  /** What to tell {@code asker}, a class of Spark's. */
  static Option<Literal> offer(AggregateCall call, Literal result, Class<?> asker) {
    if (!asker.getName().contains("RewriteDistinctAggregates")) {
      return Option.apply(result);
    }
    call.setTagValue(WITHHELD, result);
    PENDING.get().add(call);
    return Option.empty();
  }

  static LogicalPlan restore(LogicalPlan plan) {
    List<AggregateCall> pending = PENDING.get();
    // The optimiser repeats its rules until the plan stays the same.
    PENDING.remove();
    if (pending.isEmpty()) {
      return plan;
    }
    Map<ExprId, Option<Literal>> results = new HashMap<>();
    plan.foreach(step -> {
      for (Expression column : Seqs.list(step.expressions())) {
        if (column instanceof Alias alias && alias.child() instanceof AggregateExpression aggregate) {
          results.put(alias.exprId(), aggregate.aggregateFunction().getTagValue(WITHHELD));
        }
      }
      return BoxedUnit.UNIT;
    });
    PartialFunction<Expression, Expression> restore = Seqs.everywhere(each -> restored(each,
        column -> results.computeIfAbsent(column.exprId(), id -> byName(column, pending))));
    return plan.transformUp(
        Seqs.<LogicalPlan>everywhere(step -> step.transformExpressionsUp(restore)));
  }

  /** Spark drops the first aggregation if it can tell that there are no rows, and keeps only its columns' names. */
  private static Option<Literal> byName(AttributeReference column, List<AggregateCall> pending) {
    List<Literal> results = pending.stream()
        .filter(call -> column.name().startsWith(call.prettyName() + "(") && column.dataType().equals(call.dataType()))
        .map(call -> call.getTagValue(WITHHELD).get()).distinct().toList();
    if (results.size() > 1) {
      throw new UnsupportedOperationException(column.name() + " has no result for no rows beside several DISTINCT "
          + "aggregates and another call of that function; compute it in a query of its own");
    }
    return Option.apply(results.isEmpty() ? null : results.get(0));
  }

  private static Expression restored(Expression expression, Function<AttributeReference, Option<Literal>> resultOf) {
    if (expression instanceof AggregateExpression picked && picked.aggregateFunction() instanceof First first
        && picked.filter().isDefined() && first.child() instanceof AttributeReference column
        && resultOf.apply(column).isDefined()) {
      Literal zero = new Literal(0L, DataTypes.LongType);
      Expression rows = new Count(Seqs.of(List.of(zero))).toAggregateExpression(false, picked.filter());
      return new If(new EqualTo(rows, zero), resultOf.apply(column).get(), picked);
    }
    return expression;
  }
}
