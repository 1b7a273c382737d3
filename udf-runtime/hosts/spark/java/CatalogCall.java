package udf.library;

import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.types.DataType;

/** A call in the form of Spark's catalog interface, for a Spark that takes no expression from a catalog. */
public abstract class CatalogCall implements BoundFunction {
  private static final long serialVersionUID = 1;

  final Call call;

  CatalogCall(Call call) {
    this.call = call;
  }

  @Override
  public final String name() {
    return call.name;
  }

  @Override
  public final String canonicalName() {
    return getClass().getPackageName() + call.planned.request();
  }

  @Override
  public final DataType[] inputTypes() {
    return call.planned.arguments().clone();
  }

  @Override
  public final DataType resultType() {
    return call.planned.result();
  }

  @Override
  public final boolean isDeterministic() {
    return !call.planned.isVolatile();
  }

  @Override
  public final boolean equals(Object other) {
    return other instanceof CatalogCall bound && bound.call.equals(call);
  }

  @Override
  public final int hashCode() {
    return call.hashCode();
  }

  @Override
  public final String toString() {
    return name();
  }
}
