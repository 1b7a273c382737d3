package udf.library;

import org.apache.pig.Accumulator;
import org.apache.pig.Algebraic;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.data.Tuple;

/** An aggregate. Its generated class holds a class for each of the combiner's stages. */
public abstract class AggregateFunction extends Function implements Algebraic, Accumulator<Object> {
  private final Group group = new Group(this);

  protected AggregateFunction(String... constants) {
    super(constants);
  }

  @Override
  final boolean isAggregate() {
    return true;
  }

  @Override
  public final Object exec(Tuple input) throws ExecException {
    return group.reset().addRows(input).result();
  }

  @Override
  public final void accumulate(Tuple input) throws ExecException {
    group.addRows(input);
  }

  @Override
  public final Object getValue() {
    try {
      return group.result();
    } catch (ExecException error) {
      throw new IllegalStateException(error.getMessage(), error);
    }
  }

  @Override
  public final void cleanup() {
    group.reset();
  }

  // Pig's own constructor calls these three, before any field here is set.
  @Override
  public final String getInitial() {
    return getClass().getName() + "$Initial";
  }

  @Override
  public final String getIntermed() {
    return getClass().getName() + "$Intermed";
  }

  @Override
  public final String getFinal() {
    return getClass().getName() + "$Final";
  }

  public abstract static class InitialStage extends Call<Tuple> {
    private final Group group = new Group(this);

    protected InitialStage(String... constants) {
      super(constants);
    }

    @Override
    public final Tuple exec(Tuple input) throws ExecException {
      return group.reset().addRows(input).partial(false);
    }
  }

  public abstract static class IntermedStage extends Call<Tuple> {
    private final Group group = new Group(this);

    protected IntermedStage(String... constants) {
      super(constants);
    }

    @Override
    public final Tuple exec(Tuple input) throws ExecException {
      return group.reset().addPartials(input).partial(true);
    }
  }

  public abstract static class FinalStage extends Call<Object> {
    private final Group group = new Group(this);

    protected FinalStage(String... constants) {
      super(constants);
    }

    @Override
    public final Object exec(Tuple input) throws ExecException {
      return group.reset().addPartials(input).result();
    }
  }
}
