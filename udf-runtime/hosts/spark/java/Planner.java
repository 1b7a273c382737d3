package udf.library;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;

/** Asks the native library, at analysis, what functions it has, which overload a call is and what that returns. */
final class Planner {
  private static final int MAX_DEPTH = 40;
  private static final boolean HAS_VARIANT = DataType.class.getResource("VariantType.class") != null;

  /** {@code name} is null unless it is given by name, and {@code constant} unless its value is known. */
  record Argument(DataType type, String name, byte[] constant) {}

  /**
   * @param order for each parameter, the position in the call of its argument
   * @param column the name of a table function's column, if its rows are not tuples
   * @param unordered for an ordered aggregate, why a call that gives no order is refused
   */
  record Plan(Call.Planned call, int[] order, String column, String unordered) {}

  /** One key of WITHIN GROUP, whose value is among the first arguments. */
  record Key(boolean isDescending, boolean hasNullsFirst) {}

  private Planner() {}

  /** The reply to a request of {@code catalog.rs}. */
  static JsonNode describe(ObjectNode request) {
    Native.load();
    return Json.parse(Native.describe(Site.HOST, request.toString()));
  }

  /**
   * @param givesRows whether a table function gives its rows one by one, and not as an array
   * @throws UnsupportedOperationException the one exception that Spark reports as an error of analysis
   */
  static Plan plan(String function, List<Argument> arguments, List<Key> keys, boolean givesRows) {
    ObjectNode request = request(function, arguments).put("rows", givesRows);
    keys.forEach(key -> request.withArray("keys").addArray().add(key.isDescending()).add(key.hasNullsFirst()));
    JsonNode plan;
    try {
      plan = describe(Json.object().set("plan", request));
    } catch (RuntimeException refusal) {
      throw new UnsupportedOperationException(refusal.getMessage());
    }
    JsonNode given = request.get("arguments");
    ArrayNode placed = request.putArray("arguments");
    int[] order = new int[arguments.size()];
    DataType[] types = new DataType[order.length];
    boolean[] strict = new boolean[order.length];
    for (int position = 0; position < order.length; position++) {
      order[position] = plan.get("order").get(position).asInt();
      types[position] = arguments.get(order[position]).type();
      strict[position] = plan.get("strict").get(position).asBoolean();
      // The names stay, since they say which defaults the call leaves out.
      placed.add(given.get(order[position]));
    }
    // Each task runs the factory again, and must come to the type that its results are read as.
    request.set("result", plan.get("result"));
    Call.Planned call = new Call.Planned(function, request.toString(), types, plan.get("passed").asInt(), strict,
        resultType(function, plan.get("result")), plan.get("aggregate").asBoolean(),
        plan.get("volatile").asBoolean());
    return new Plan(call, order, plan.get("column").textValue(), plan.get("unordered").textValue());
  }

  private static DataType resultType(String function, JsonNode type) {
    try {
      return DataType.fromJson(type.toString());
    } catch (IllegalArgumentException unknown) {
      throw new UnsupportedOperationException(function + ": this Spark has no type for its result, " + type);
    }
  }

  private static ObjectNode request(String function, List<Argument> arguments) {
    SQLConf settings = SQLConf.get();
    ObjectNode request = Json.object().put("function", function).put("zone", zone(settings));
    String hasNanos = settings.getConfString("spark.sql.timestampNanosTypes.enabled", "false");
    request.put("nanos", Boolean.parseBoolean(hasNanos)).put("variant", HAS_VARIANT);
    ArrayNode all = request.putArray("arguments");
    for (Argument argument : arguments) {
      if (new Codec(argument.type()).depth() > MAX_DEPTH) {
        String limit = "an argument in Spark nests at most " + MAX_DEPTH + " deep";
        throw new UnsupportedOperationException(function + ": " + limit);
      }
      String constant = argument.constant() == null ? null : HexFormat.of().formatHex(argument.constant());
      all.addObject().put("name", argument.name()).put("constant", constant)
          .set("type", Json.parse(argument.type().json()));
    }
    return request;
  }

  /** An IANA name or an offset, since Spark also takes forms such as {@code PST} and {@code GMT+8}. */
  private static String zone(SQLConf settings) {
    ZoneId zone = DateTimeUtils.getZoneId(settings.sessionLocalTimeZone());
    return zone.normalized().equals(ZoneOffset.UTC) ? "UTC" : zone.normalized().getId();
  }
}
