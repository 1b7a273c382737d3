package udf.library;

import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.Tuple;

/** A table function, which gives its rows as a bag. */
public abstract class TableFunction extends ScalarFunction {
  protected TableFunction(String... constants) {
    super(constants);
  }

  /** Never null, of which FLATTEN would make a row. */
  @Override
  public final Object exec(Tuple input) throws ExecException {
    Object rows = super.exec(input);
    return rows == null ? BagFactory.getInstance().newDefaultBag() : rows;
  }
}
