package udf.library;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchFunctionException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.connector.catalog.FunctionCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The library's functions. Name this class in the setting {@code spark.sql.catalog.<name>}. */
public final class Catalog implements FunctionCatalog {
  private String name;

  /** For the wheel, which adds the jar to a running session. */
  public void register(SparkSession session) {
    Native.load();
    Internals.LOADED.ifPresent(internals -> {
      internals.addNames(session);
      internals.addNamesToNewSessions(session);
    });
  }

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    this.name = name;
    Native.load();
    // The jar may have been added after the session was made.
    Internals.LOADED.ifPresent(internals -> {
      if (SparkSession.getActiveSession().isDefined()) {
        internals.addNames(SparkSession.getActiveSession().get());
      }
    });
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Identifier[] listFunctions(String[] namespace) throws NoSuchNamespaceException {
    List<Identifier> all = new ArrayList<>();
    for (JsonNode function : Planner.describe(Json.object().put("list", String.join(".", namespace)))) {
      all.add(Identifier.of(namespace, function.asText()));
    }
    if (all.isEmpty()) {
      throw new NoSuchNamespaceException(namespace);
    }
    return all.toArray(Identifier[]::new);
  }

  @Override
  public UnboundFunction loadFunction(Identifier identifier) throws NoSuchFunctionException {
    List<String> parts = new ArrayList<>(List.of(identifier.namespace()));
    parts.add(identifier.name());
    JsonNode found = Planner.describe(Json.object().put("find", String.join(".", parts)));
    if (found.isNull()) {
      throw new NoSuchFunctionException(identifier);
    }
    Overloads function = new Overloads(found);
    return Internals.LOADED.map(internals -> internals.withExpressions(function)).orElse(function);
  }
}
