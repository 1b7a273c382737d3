package udf.library;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/** A function's table, for Pig's type checker. {@code table.rs} says what it holds. */
public final class Overloads {
  private Overloads() {}

  /** Null if there is no table. Pig then passes the arguments as they are, and planning chooses the overload. */
  static List<FuncSpec> of(Function function) throws FrontendException {
    List<FuncSpec> specs = new ArrayList<>();
    for (String line : new Request(function.function, function.constants, List.of()).table()) {
      List<String> words = List.of(line.split(" "));
      Schema schema = new Schema();
      for (String type : words.subList(1, words.size())) {
        schema.add(new FieldSchema(null, DataType.findTypeByName(type)));
      }
      if (function.isAggregate()) {
        specs.addAll(mistakes(function, schema));
        schema = new Schema(new FieldSchema(null, new Schema(new FieldSchema(null, schema, DataType.TUPLE)), DataType.BAG));
      }
      specs.add(words.get(0).equals("fits") ? new FuncSpec(function.function, schema) : new Refusal(function, schema));
    }
    return specs.isEmpty() ? null : specs;
  }

  /** An aggregate that is given these outside a bag, or after its bag, gets our advice in place of Pig's. */
  private static List<FuncSpec> mistakes(Function aggregate, Schema scalars) {
    Schema afterBag = new Schema(new FieldSchema(null, DataType.BAG));
    scalars.getFields().forEach(afterBag::add);
    return List.of(new Refusal(aggregate, scalars), new Refusal(aggregate, afterBag));
  }

  /** The entry for types that our rule refuses, which Pig would otherwise cast by its own. */
  private static final class Refusal extends FuncSpec {
    private static final long serialVersionUID = 1;

    Refusal(Function function, Schema schema) {
      super(Refused.class.getName(), arguments(function), schema);
    }

    private static String[] arguments(Function function) {
      Stream<String> first = Stream.of(function.function, String.valueOf(function.isAggregate()));
      return Stream.concat(first, function.constants.stream()).toArray(String[]::new);
    }

    /** Pig would put DEFINE's in their place. */
    @Override
    public void setCtorArgs(String[] arguments) {}
  }

  /** Fails the type check with our message. */
  public static final class Refused extends Function {
    private final boolean isAggregate;

    public Refused(String... arguments) {
      super(arguments[0], List.of(arguments).subList(2, arguments.length));
      isAggregate = Boolean.parseBoolean(arguments[1]);
    }

    @Override
    boolean isAggregate() {
      return isAggregate;
    }

    @Override
    public Schema outputSchema(Schema input) {
      return plannedSchema(input);
    }

    @Override
    public Object exec(Tuple input) {
      throw new IllegalStateException(function + " was refused for these types");
    }
  }
}
