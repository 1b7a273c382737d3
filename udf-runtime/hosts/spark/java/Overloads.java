package udf.library;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.types.StructType;

/** One of the library's functions. Spark's catalog interface binds it by the types of its arguments alone. */
record Overloads(String name, String description) implements UnboundFunction {
  Overloads(JsonNode described) {
    this(described.get("name").asText(), described.get("description").asText());
  }

  @Override
  public BoundFunction bind(StructType types) {
    List<Planner.Argument> arguments =
        Arrays.stream(types.fields()).map(field -> new Planner.Argument(field.dataType(), null, null)).toList();
    Planner.Plan plan = Planner.plan(name, arguments, List.of(), false);
    if (plan.unordered() != null) {
      throw new UnsupportedOperationException(name + " is ordered, and this Spark shows a catalog's function no order; "
          + "call " + name + "_by(key, ..)");
    }
    Call.Planned planned = plan.call();
    Call call = new Call(planned, name, 0);
    if (planned.isAggregate()) {
      return new CatalogAggregate(call);
    }
    for (int position = 0; position < planned.passed(); position++) {
      // Generated code gives null for a null primitive, without making the call.
      if (!planned.strict()[position] && CodeGenerator.isPrimitiveType(planned.arguments()[position])) {
        return new CatalogScalar(call);
      }
    }
    return new CompiledScalar(call);
  }
}
