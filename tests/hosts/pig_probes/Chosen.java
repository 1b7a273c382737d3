import java.util.ArrayList;
import java.util.List;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.util.Utils;

/** Has the overloads that its DEFINE lists, and gives the one that Pig chose. */
public class Chosen extends EvalFunc<String> {
  private final List<String> overloads;

  public Chosen(String... overloads) {
    this.overloads = List.of(overloads);
  }

  @Override
  public List<FuncSpec> getArgToFuncMapping() throws FrontendException {
    List<FuncSpec> specs = new ArrayList<>();
    for (String overload : overloads) {
      specs.add(new Own(overload));
    }
    return specs;
  }

  @Override
  public SchemaType getSchemaType() {
    return overloads.get(0).endsWith("...") || overloads.get(overloads.size() - 1).endsWith("...")
        ? SchemaType.VARARG
        : SchemaType.NORMAL;
  }

  @Override
  public String exec(Tuple input) {
    return overloads.get(0);
  }

  private static class Own extends FuncSpec {
    Own(String overload) throws FrontendException {
      super("Chosen", new String[] {overload}, Utils.getSchemaFromString(overload.replace("...", "")));
    }

    @Override
    public void setCtorArgs(String[] defined) {}
  }
}
