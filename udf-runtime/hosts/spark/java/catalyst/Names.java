package udf.library;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistryBase;
import org.apache.spark.sql.catalyst.analysis.TableFunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.TableFunctionRegistry$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import scala.Function1;
import scala.Tuple3;
import scala.collection.immutable.Seq;

/** Each function as {@code namespace_name}, among Spark's own. A bare name would hide one of the user's functions. */
final class Names {
  /** The class behind each name that is taken. */
  private final Map<String, String> taken = new HashMap<>();

  private Names(FunctionRegistryBase<?>... registries) {
    for (FunctionRegistryBase<?> registry : registries) {
      for (FunctionIdentifier name : Seqs.list(registry.listFunction())) {
        registry.lookupFunction(name).foreach(info -> taken.put(name.funcName(), String.valueOf(info.getClassName())));
      }
    }
  }

  /** For the sessions that will be made with these extensions. */
  static void addTo(SparkSessionExtensions extensions) {
    synchronized (extensions) {
      Names names = new Names(extensions.registerFunctions(FunctionRegistry$.MODULE$.builtin().clone()),
          extensions.registerTableFunctions(TableFunctionRegistry$.MODULE$.builtin().clone()));
      if (!names.taken.containsValue(Catalog.class.getName())) {
        names.inject(extensions);
        Release.injectImplicitLateral(extensions);
      }
    }
  }

  /** For a session that is running. */
  static void addTo(FunctionRegistry functions, TableFunctionRegistry tables) {
    // Extensions know how this version of Spark qualifies the name of a built-in function.
    SparkSessionExtensions extensions = new SparkSessionExtensions();
    new Names(functions, tables).inject(extensions);
    extensions.registerFunctions(functions);
    extensions.registerTableFunctions(tables);
  }

  private static boolean isLibrary(String className) {
    return className.matches("udf\\.[^.]+\\.Catalog");
  }

  private void inject(SparkSessionExtensions extensions) {
    for (JsonNode described : Planner.describe(Json.object().set("qualified", Json.object()))) {
      for (JsonNode text : described.get("names")) {
        String name = text.asText(), other = taken.get(name);
        if (other != null && (!isLibrary(other) || other.equals(Catalog.class.getName()))) {
          continue;
        }
        Builder builder = new Builder(new Overloads(described), name);
        FunctionIdentifier identifier = new FunctionIdentifier(name);
        extensions.injectFunction(
            new Tuple3<>(identifier, builder.info(), other == null ? builder::expression : ambiguous(builder, other)));
        if (other != null || described.get("table").asBoolean()) {
          extensions.injectTableFunction(
              new Tuple3<>(identifier, builder.info(), other == null ? builder::table : ambiguous(builder, other)));
        }
      }
    }
  }

  private static <T> Function1<Seq<Expression>, T> ambiguous(Builder builder, String other) {
    String why = other + " and " + Catalog.class.getName() + " both have " + builder.name() + "; call it in a catalog";
    return given -> {
      throw builder.refusal(Seqs.of(List.of()), why);
    };
  }
}
