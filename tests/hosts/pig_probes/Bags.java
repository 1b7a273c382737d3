import org.apache.pig.AccumulatorEvalFunc;
import org.apache.pig.data.Tuple;

/** The number of bags that a group arrives in. */
public class Bags extends AccumulatorEvalFunc<Integer> {
  private int bags;

  @Override
  public void accumulate(Tuple input) {
    bags++;
  }

  @Override
  public Integer getValue() {
    return bags;
  }

  @Override
  public void cleanup() {
    bags = 0;
  }
}
