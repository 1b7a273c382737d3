package udf.library;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;

/**
 * A scalar function, or a table function as an array of its rows.
 *
 * <p>Spark calls this outside its generated code. {@code udf build} writes the subclass {@code CompiledScalar}, whose
 * {@code invoke} methods generated code calls directly.
 */
public class CatalogScalar extends CatalogCall implements ScalarFunction<Object> {
  private static final long serialVersionUID = 1;

  CatalogScalar(Call call) {
    super(call);
  }

  @Override
  public Object produceResult(InternalRow row) {
    return call.site().evaluate(row);
  }
}
