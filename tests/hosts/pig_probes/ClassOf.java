import java.io.IOException;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;

/** The Java class that Pig holds a value in. */
public class ClassOf extends EvalFunc<String> {
  @Override
  public String exec(Tuple input) throws IOException {
    return input.get(0).getClass().getName();
  }
}
