package udf.library;

import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTVFAliases;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTableValuedFunction;
import org.apache.spark.sql.catalyst.expressions.LateralSubquery;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LateralJoin;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.Option;

/** Reads {@code FROM t, ns_words(t.line)} as other engines do, with LATERAL before this library's table function. */
final class ImplicitLateral extends Rule<LogicalPlan> {
  private final SparkSession session;

  ImplicitLateral(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.resolveOperatorsUp(Seqs.everywhere(this::rewritten));
  }

  private LogicalPlan rewritten(LogicalPlan plan) {
    boolean isLateral = plan instanceof Join join && isOursOnColumn(join.right())
        && (join.joinType() instanceof InnerLike || join.joinType() == LeftOuter$.MODULE$);
    return isLateral ? lateral((Join) plan) : plan;
  }

  static LogicalPlan lateral(Join join) {
    LateralSubquery right = new LateralSubquery(join.right(), Seqs.of(List.of()), NamedExpression.newExprId(),
        Seqs.of(List.of()), Option.empty());
    return new LateralJoin(join.left(), right, join.joinType(), join.condition());
  }

  private boolean isOursOnColumn(LogicalPlan plan) {
    if (plan instanceof SubqueryAlias || plan instanceof UnresolvedTVFAliases) {
      return isOursOnColumn(plan.children().head());
    }
    return plan instanceof UnresolvedTableValuedFunction call && call.name().size() == 1
        && call.functionArgs().exists(argument -> argument.exists(UnresolvedAttribute.class::isInstance))
        && session.sessionState().catalog().lookupBuiltinOrTempTableFunction(call.name().head())
            .exists(info -> Catalog.class.getName().equals(info.getClassName()));
  }
}
