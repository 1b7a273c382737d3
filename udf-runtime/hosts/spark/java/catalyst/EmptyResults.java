package udf.library;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

  private EmptyResults() {}

  /** What to tell {@code asker}, a class of Spark's. */
  static Option<Literal> offer(AggregateCall call, Literal result, Class<?> asker) {
    if (!asker.getName().contains("RewriteDistinctAggregates")) {
      return Option.apply(result);
    }
    call.setTagValue(WITHHELD, result);
    return Option.empty();
  }

  static LogicalPlan restore(LogicalPlan plan) {
    Map<ExprId, Expression> calls = new HashMap<>();
    plan.foreach(step -> {
      for (Expression column : Seqs.list(step.expressions())) {
        if (column instanceof Alias alias && alias.child() instanceof AggregateExpression aggregate
            && aggregate.aggregateFunction().getTagValue(WITHHELD).isDefined()) {
          calls.put(alias.exprId(), aggregate.aggregateFunction());
        }
      }
      return BoxedUnit.UNIT;
    });
    if (calls.isEmpty()) {
      return plan;
    }
    PartialFunction<Expression, Expression> restore = PartialFunction.fromFunction(each -> restored(each, calls));
    LogicalPlan after = plan.transformUp(
        PartialFunction.<LogicalPlan, LogicalPlan>fromFunction(step -> step.transformExpressionsUp(restore)));
    // The optimiser repeats its rules until the plan stays the same.
    calls.values().forEach(call -> call.unsetTagValue(WITHHELD));
    return after;
  }

  private static Expression restored(Expression expression, Map<ExprId, Expression> calls) {
    if (expression instanceof AggregateExpression picked && picked.aggregateFunction() instanceof First first
        && first.child() instanceof AttributeReference column && calls.containsKey(column.exprId())) {
      Literal zero = new Literal(0L, DataTypes.LongType);
      Expression rows = new Count(Seqs.of(List.of(zero))).toAggregateExpression(false, picked.filter());
      return new If(new EqualTo(rows, zero), calls.get(column.exprId()).getTagValue(WITHHELD).get(), picked);
    }
    return expression;
  }
}
