package udf.library;

import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;

/** The group that an aggregate's call is working on. Between stages it is a tuple of the bytes of its {@link Log}. */
final class Group {
  private final Call<?> call;
  private Site site;
  private final Log log = new Log(this::site);

  Group(Call<?> call) {
    this.call = call;
  }

  private Site site() {
    if (site == null) {
      site = new Site(call.request(call.getInputSchema(), true), true);
    }
    return site;
  }

  Group reset() {
    log.reset();
    return this;
  }

  /** The input's one field is a bag of rows. A null bag has none. */
  Group addRows(Tuple input) throws ExecException {
    try {
      Site planned = site();
      if (input.get(0) instanceof DataBag rows) {
        for (Tuple row : rows) {
          log.startRow();
          planned.writeRow(row, log);
          log.endRow();
        }
      }
      return this;
    } catch (RuntimeException error) {
      throw call.failure(error);
    }
  }

  /** The input's one field is a bag of what {@link #partial} gave. */
  Group addPartials(Tuple input) throws ExecException {
    try {
      for (Tuple partial : (DataBag) input.get(0)) {
        log.addAll(((DataByteArray) partial.get(0)).get());
      }
      return this;
    } catch (RuntimeException error) {
      throw call.failure(error);
    }
  }

  /** Pig's first stage has one row at a time, which is smaller and quicker to pass on than a state made of it. */
  Tuple partial(boolean isFolded) throws ExecException {
    try {
      return Values.TUPLES.newTuple(new DataByteArray(isFolded ? log.save() : log.toBytes()));
    } catch (RuntimeException error) {
      throw call.failure(error);
    }
  }

  Object result() throws ExecException {
    try {
      log.prepareToFinish();
      return site().evaluate();
    } catch (RuntimeException error) {
      throw call.failure(error);
    }
  }
}
