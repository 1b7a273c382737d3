import java.io.IOException;
import java.util.stream.Collectors;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.PigContext;

/** The lists of types that a function's getArgToFuncMapping leads to the function itself. */
public class TableOf extends EvalFunc<String> {
  @Override
  public String exec(Tuple input) throws IOException {
    String name = (String) input.get(0);
    return ((EvalFunc<?>) PigContext.instantiateFuncFromSpec(name)).getArgToFuncMapping().stream()
        .filter(spec -> spec.getClassName().equals(name))
        .map(spec -> spec.getInputArgsSchema().toString())
        .collect(Collectors.joining(" "));
  }
}
