package udf.library;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.analysis.NoSuchFunctionException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.connector.catalog.FunctionCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The library's functions. Name this class in the setting {@code spark.sql.catalog.<name>}. */
public final class Catalog implements FunctionCatalog {
  private String name;

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    this.name = name;
    Native.load();
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Identifier[] listFunctions(String[] namespace) throws NoSuchNamespaceException {
    List<Identifier> all = new ArrayList<>();
    for (JsonNode function : Json.parse(Native.list(String.join(".", namespace)))) {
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
    JsonNode found = Json.parse(Native.find(String.join(".", parts)));
    if (found.isNull()) {
      throw new NoSuchFunctionException(identifier);
    }
    return new Overloads(found.get("name").asText(), found.get("description").asText());
  }

  private record Overloads(String name, String description) implements UnboundFunction {
    @Override
    public BoundFunction bind(StructType arguments) {
      return Planner.plan(name, arguments);
    }
  }
}
