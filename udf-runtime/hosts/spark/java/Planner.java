package udf.library;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Asks the library's resolver, at analysis, which overload a call is and what it returns. */
final class Planner {
  private static final int MAX_DEPTH = 40;

  private Planner() {}

  static BoundFunction plan(String name, StructType arguments) {
    DataType[] types = Arrays.stream(arguments.fields()).map(StructField::dataType).toArray(DataType[]::new);
    ObjectNode request = request(name, types);
    JsonNode plan;
    try {
      plan = Json.parse(Native.plan(request.toString()));
    } catch (RuntimeException refusal) {
      // The one exception that Spark reports as an error of analysis.
      throw new UnsupportedOperationException(refusal.getMessage());
    }
    DataType result = DataType.fromJson(plan.get("result").toString());
    // Each task runs the factory again, and must come to the type that its results are read as.
    request.set("result", plan.get("result"));
    Call.Planned call = new Call.Planned(name, request.toString(), types, result, !plan.get("volatile").asBoolean());
    if (plan.get("aggregate").asBoolean()) {
      return new Aggregate(call);
    }
    for (int position = 0; position < types.length; position++) {
      // Generated code gives null for a null primitive, without making the call.
      if (!plan.get("strict").get(position).asBoolean() && CodeGenerator.isPrimitiveType(types[position])) {
        return new Scalar(call);
      }
    }
    return new CompiledScalar(call);
  }

  private static ObjectNode request(String name, DataType[] types) {
    SQLConf settings = SQLConf.get();
    ObjectNode request = Json.object().put("function", name).put("zone", zone(settings));
    String hasNanos = settings.getConfString("spark.sql.timestampNanosTypes.enabled", "false");
    request.put("nanos", Boolean.parseBoolean(hasNanos));
    ArrayNode arguments = request.putArray("arguments");
    for (DataType type : types) {
      if (new Codec(type).depth() > MAX_DEPTH) {
        throw new UnsupportedOperationException(name + ": an argument in Spark nests at most " + MAX_DEPTH + " deep");
      }
      arguments.add(Json.parse(type.json()));
    }
    return request;
  }

  /** An IANA name or an offset, since Spark also takes forms such as {@code PST} and {@code GMT+8}. */
  private static String zone(SQLConf settings) {
    ZoneId zone = DateTimeUtils.getZoneId(settings.sessionLocalTimeZone());
    return zone.normalized().equals(ZoneOffset.UTC) ? "UTC" : zone.normalized().getId();
  }
}
