package udf.library;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.functions.AggregateFunction;

/** An aggregate. A state is a {@link Log}, or the bytes of one that has been serialised. */
public final class CatalogAggregate extends CatalogCall implements AggregateFunction<Serializable, Object> {
  private static final long serialVersionUID = 1;

  CatalogAggregate(Call call) {
    super(call);
  }

  @Override
  public Serializable newAggregationState() {
    return new Log(call);
  }

  @Override
  public Serializable update(Serializable state, InternalRow row) {
    return call.site().update(log(state), row);
  }

  @Override
  public Serializable merge(Serializable state, Serializable other) {
    return log(state).addAll(log(other));
  }

  @Override
  public Object produceResult(Serializable state) {
    return call.site().finish(log(state));
  }

  private Log log(Serializable state) {
    return state instanceof Log log ? log : new Log(call, (byte[]) state);
  }
}
