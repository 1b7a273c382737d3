package udf.library;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** The internals of a Spark that our expressions link with. */
final class CatalystInternals implements Internals {
  /** Only a recent Spark takes an expression from a catalog. */
  interface CatalogHook {
    UnboundFunction function(Builder builder);
  }

  private final Optional<CatalogHook> hook;

  /** Tries each kind of expression, so that a linkage error comes here and not in the middle of a query. */
  CatalystInternals() {
    DataType type = DataTypes.LongType;
    Call call = new Call(new Call.Planned("", "", new DataType[] {type}, 1, new boolean[1], type, false, true), "", 0);
    List<Expression> arguments = List.of(new Literal(1L, type));
    Constants.of(arguments.get(0));
    ScalarCall scalar = new ScalarCall(call, Seqs.of(arguments));
    TableCall table = new TableCall(call, Seqs.of(arguments), new StructType());
    FixedAggregate fixed = new FixedAggregate(call, Seqs.of(arguments), new long[1]);
    AggregateCall aggregate = AggregateCall.of(call, arguments);
    OrderedCall ordered = new OrderedCall(call, aggregate.children(), "", 0, 0);
    for (Expression expression : List.of(scalar, table, aggregate, ordered, fixed, fixed.evaluateExpression())) {
      for (Method method : expression.getClass().getMethods()) {
        if (Modifier.isAbstract(method.getModifiers())) {
          throw new AbstractMethodError(method.toString());
        }
      }
      expression.checkInputDataTypes();
    }
    scalar.genCode(new CodegenContext());
    LogicalPlan plan = new Corrections().apply(Builder.generate(table));
    ImplicitLateral.lateral(new Join(plan, plan, Inner$.MODULE$, Option.empty(), JoinHint.NONE()));
    new Builder(new Overloads("", ""), "").info();
    Release.injectImplicitLateral(new SparkSessionExtensions());
    hook = Internals.load(CatalogHook.class, "BuildingFunctions");
  }

  @Override
  public void addNames(SparkSession session) {
    Names.addTo(session.sessionState().functionRegistry(), session.sessionState().tableFunctionRegistry());
  }

  @Override
  public void addNamesToNewSessions(SparkSession session) {
    Names.addTo(Release.extensions(session));
  }

  @Override
  public UnboundFunction withExpressions(Overloads function) {
    return hook.map(spark -> spark.function(new Builder(function, function.name()))).orElse(function);
  }
}
