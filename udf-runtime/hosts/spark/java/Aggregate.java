package udf.library;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.functions.AggregateFunction;

/** An aggregate. A state is a {@link Log}, or the bytes of one that has been serialised. */
public final class Aggregate extends Call implements AggregateFunction<Serializable, Object> {
  private static final long serialVersionUID = 1;

  Aggregate(Planned planned) {
    super(planned);
  }

  @Override
  public Serializable newAggregationState() {
    return new Log(this);
  }

  @Override
  public Serializable update(Serializable state, InternalRow row) {
    return log(state).addRow(row);
  }

  @Override
  public Serializable merge(Serializable state, Serializable other) {
    return log(state).addAll(log(other));
  }

  @Override
  public Object produceResult(Serializable state) {
    return log(state).finish();
  }

  private Log log(Serializable state) {
    return state instanceof Log log ? log : new Log(this, (byte[]) state);
  }
}
