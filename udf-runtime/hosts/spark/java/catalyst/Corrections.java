package udf.library;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UpdateAttributeNullability;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.PartialFunction;

/** A last rule of the optimiser, for two things that hold for Spark's own functions and not for ours. */
final class Corrections extends Rule<LogicalPlan> {
  private static final AtomicLong SERIALS = new AtomicLong();
  private static final TreeNodeTag<Boolean> IS_OVER_NO_ROWS = new TreeNodeTag<>("udf_result_over_no_rows");

  /** An aggregate's result over no rows, marked so that this rule finds where Spark has put it. */
  static Literal resultOverNoRows(Object value, DataType type) {
    Literal result = new Literal(value, type);
    result.setTagValue(IS_OVER_NO_ROWS, true);
    return result;
  }

  /** For each call that needs it, since a program may have replaced the list. */
  static void addToActiveSession() {
    if (SparkSession.getActiveSession().isDefined()) {
      ExperimentalMethods session = SparkSession.getActiveSession().get().experimental();
      synchronized (session) {
        List<Rule<LogicalPlan>> rules = new ArrayList<>(Seqs.list(session.extraOptimizations()));
        if (rules.stream().noneMatch(Corrections.class::isInstance)) {
          rules.add(new Corrections());
          session.extraOptimizations_$eq(Seqs.of(rules));
        }
      }
    }
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    LogicalPlan after = (LogicalPlan) plan.transformAllExpressions(PartialFunction.fromFunction(Corrections::corrected));
    return after == plan ? plan : UpdateAttributeNullability.apply(after);
  }

  private static Expression corrected(Expression expression) {
    // Spark runs equal parts of a plan once. Until now these had to be equal, to match their grouping expressions.
    if (expression instanceof CallExpression call && needsSerial(call.call)) {
      return call.withCall(withSerial(call.call));
    }
    if (expression instanceof AggregateCall call && needsSerial(call.call)) {
      return call.withCall(withSerial(call.call));
    }
    // Beside several DISTINCT aggregates, Spark would give the result over no rows in place of any null result.
    if (expression instanceof Coalesce choice && choice.children().size() == 2
        && choice.children().head() instanceof AggregateExpression result && result.aggregateFunction() instanceof First
        && choice.children().last() instanceof Literal empty && empty.getTagValue(IS_OVER_NO_ROWS).isDefined()) {
      Literal zero = new Literal(0L, DataTypes.LongType);
      Expression rows = new Count(Seqs.of(List.of(zero))).toAggregateExpression(false, result.filter());
      return new If(new EqualTo(rows, zero), empty, result);
    }
    return expression;
  }

  private static boolean needsSerial(Call call) {
    return call.planned.isVolatile() && call.serial == 0;
  }

  private static Call withSerial(Call call) {
    return new Call(call.planned, call.name, SERIALS.incrementAndGet());
  }
}
