package udf.library;

import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.internal.connector.V1Function;
import org.apache.spark.sql.types.StructType;

/** Functions of the one class whose builder Spark runs when a catalog returns it. They can still be bound by types. */
final class BuildingFunctions implements CatalystInternals.CatalogHook {
  /** An older Spark has the class without the builder. */
  BuildingFunctions() {
    function(new Builder(new Overloads("", ""), ""));
  }

  @Override
  public UnboundFunction function(Builder builder) {
    return new V1Function(builder.info(), () -> builder::expression) {
      @Override
      public BoundFunction bind(StructType types) {
        return builder.function().bind(types);
      }
    };
  }
}
