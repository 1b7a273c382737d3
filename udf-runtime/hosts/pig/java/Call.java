package udf.library;

import java.util.List;
import org.apache.pig.EvalFunc;
import org.apache.pig.PigException;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.data.DataType;
import org.apache.pig.impl.logicalLayer.schema.Schema;

/** What Pig makes for a call, or for one stage of an aggregate's. Its generated class has the function's name. */
public abstract class Call<T> extends EvalFunc<T> {
  /** Pig's code for an error in a function. With a code, it shows the message as it is. */
  private static final int ERROR_CODE = 2078;

  final String function;
  final List<String> constants;

  Call(String[] constants) {
    function = getClass().getNestHost().getName();
    this.constants = List.of(constants);
  }

  Call(String function, List<String> constants) {
    this.function = function;
    this.constants = constants;
  }

  /** An aggregate's arguments are the fields of its bag. */
  final Request request(Schema input, boolean isAggregate) {
    if (input == null) {
      throw new Misfit("its arguments have no schema; name them one by one, as in ($0, $1)");
    }
    List<Shape> given = input.getFields().stream().map(Shape::of).toList();
    if (isAggregate && (given.size() != 1 || given.get(0).type() != DataType.BAG)) {
      throw new Misfit("an aggregate takes one bag, whose fields are its arguments, as in " + function + "(A.x) or "
          + function + "(A.(x, y)); give constants in a DEFINE, as in DEFINE f " + function + "('3')");
    }
    return new Request(function, constants, isAggregate ? given.get(0).fields() : given);
  }

  /** The native library's messages name the function already. */
  final String message(RuntimeException error) {
    return error instanceof Misfit ? function + " failed: " + error.getMessage() : error.getMessage();
  }

  final ExecException failure(RuntimeException error) {
    boolean isOurs = error instanceof Misfit || error.getClass() == RuntimeException.class;
    return new ExecException(message(error), ERROR_CODE, PigException.INPUT, isOurs ? null : error);
  }
}
