package udf.library;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.runtime.BoxedUnit;

/** A last rule of the optimiser, for what holds for Spark's own functions and not for ours, and for speed. */
final class Corrections extends Rule<LogicalPlan> {
  private static final AtomicLong SERIALS = new AtomicLong();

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
    plan.foreach(step -> {
      Seqs.list(step.expressions()).forEach(OrderedCall::check);
      return BoxedUnit.UNIT;
    });
    LogicalPlan corrected =
        EmptyResults.restore(plan).transformAllExpressions(Seqs.everywhere(Corrections::numbered));
    // A subquery is optimised first, and other rules have yet to see it.
    return plan instanceof Subquery ? corrected
        : corrected.transformUpWithSubqueries(Seqs.everywhere(FixedAggregate::inPlaceOfCalls));
  }

  /** Spark runs equal parts of a plan once. Before this, equal calls had to match as grouping expressions. */
  private static Expression numbered(Expression expression) {
    if (expression instanceof CallExpression call && needsSerial(call.call)) {
      return call.withCall(withSerial(call.call));
    }
    if (expression instanceof AggregateCall call && needsSerial(call.call)) {
      return call.withCall(withSerial(call.call));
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
