package udf.library;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Seq;

/** Makes the expression for a call of one function, under the name that the query shows. */
record Builder(Overloads function, String name) {
  private record Placed(Call call, List<Expression> arguments, String column, String unordered) {}

  ExpressionInfo info() {
    return new ExpressionInfo(Catalog.class.getName(), null, name, function.description(), "", "", "", "", "", "",
        "java_udf");
  }

  /** Spark itself refuses the clauses that these expressions do not declare, such as IGNORE NULLS. */
  Expression expression(Seq<Expression> given) {
    Placed placed = plan(given, List.of(), false);
    if (placed.unordered != null) {
      return new OrderedCall(placed.call, AggregateCall.of(placed.call, placed.arguments).children(), placed.unordered, 0, 0);
    }
    return placed.call.planned.isAggregate() ? AggregateCall.of(placed.call, placed.arguments)
        : new ScalarCall(placed.call, Seqs.of(placed.arguments));
  }

  /** The aggregate that takes these keys as its first arguments, and sorts its own rows by them. */
  AggregateCall sorted(Seq<Expression> given, List<Planner.Key> keys) {
    Placed placed = plan(given, keys, false);
    return AggregateCall.of(placed.call, placed.arguments);
  }

  LogicalPlan table(Seq<Expression> given) {
    Placed placed = plan(given, List.of(), true);
    StructType columns = (StructType) placed.call.planned.result();
    if (placed.column != null) {
      columns = new StructType().add(placed.column, columns.fields()[0].dataType());
    }
    return generate(new TableCall(placed.call, Seqs.of(placed.arguments), columns));
  }

  static LogicalPlan generate(TableCall call) {
    return new Generate(call, Seqs.of(List.of()), false, Option.empty(), Seqs.of(List.of()), new OneRowRelation());
  }

  private Placed plan(Seq<Expression> given, List<Planner.Key> keys, boolean givesRows) {
    List<Expression> values = new ArrayList<>();
    List<Planner.Argument> arguments = new ArrayList<>();
    for (Expression argument : Seqs.list(given)) {
      if (!argument.resolved()) {
        throw refusal(Seqs.of(List.of()), "an argument cannot be a lambda");
      }
      String key = argument instanceof NamedArgumentExpression named ? named.key() : null;
      Expression value = key == null ? argument : ((NamedArgumentExpression) argument).value();
      values.add(value);
      arguments.add(new Planner.Argument(value.dataType(), key, Constants.of(value)));
    }
    try {
      Planner.Plan plan = Planner.plan(function.name(), arguments, keys, givesRows);
      if (plan.call().isAggregate() || plan.call().isVolatile()) {
        Corrections.addToActiveSession();
      }
      List<Expression> placed = Arrays.stream(plan.order()).mapToObj(values::get).toList();
      return new Placed(new Call(plan.call(), name, 0), placed, plan.column(), plan.unordered());
    } catch (UnsupportedOperationException refusal) {
      throw refusal(given, refusal.getMessage());
    }
  }

  /** Throws an {@code AnalysisException}, which Java would not let a builder declare. */
  @SuppressWarnings("unchecked")
  <E extends Throwable> RuntimeException refusal(Seq<Expression> given, String why) throws E {
    UnsupportedOperationException cause = new UnsupportedOperationException(why);
    throw (E) QueryCompilationErrors.functionCannotProcessInputError(function, given, cause);
  }
}
