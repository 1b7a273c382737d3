package udf.library;

import java.util.List;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.DataType;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema;

/** A function as Pig's front end sees it. */
public abstract class Function extends Call<Object> {
  Function(String[] constants) {
    super(constants);
  }

  Function(String function, List<String> constants) {
    super(function, constants);
  }

  abstract boolean isAggregate();

  @Override
  public List<FuncSpec> getArgToFuncMapping() throws FrontendException {
    return Overloads.of(this);
  }

  /** Pig asks before it has checked the arguments too, when their types may still be wrong. So this refuses nothing. */
  @Override
  public Schema outputSchema(Schema input) {
    try {
      return plannedSchema(input);
    } catch (IllegalArgumentException refusal) {
      return new Schema(new Schema.FieldSchema(null, DataType.BYTEARRAY));
    }
  }

  /** Pig asks once the types are settled and before any job starts, which is the time to refuse a call. */
  @Override
  public final List<String> getShipFiles() {
    plannedSchema(getInputSchema());
    return null;
  }

  final Schema plannedSchema(Schema input) {
    try {
      return new Schema(request(input, isAggregate()).plan().result().toField());
    } catch (RuntimeException refusal) {
      throw new IllegalArgumentException(message(refusal));
    } catch (FrontendException error) {
      throw new IllegalStateException(error);
    }
  }
}
