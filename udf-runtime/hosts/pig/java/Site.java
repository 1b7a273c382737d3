package udf.library;

import java.lang.ref.Reference;
import java.util.List;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.joda.time.DateTimeZone;

/** A planned call in one task. */
final class Site extends NativeCall {
  final boolean isTry;
  private final List<Shape> arguments;
  private final byte[] appended;
  private final Shape result;
  private final Values values;

  Site(Request request, boolean isAggregate) {
    super(Request.HOST, request.function(), request.words());
    Request.Plan plan = request.plan();
    isTry = plan.isTry();
    appended = plan.appended();
    result = plan.result();
    arguments = request.arguments();
    DateTimeZone clock = arguments.stream().filter(argument -> argument.type() == DataType.DATETIME)
        .map(Shape::zone).findFirst().orElse(DateTimeZone.getDefault());
    boolean sharesScale = arguments.stream()
        .anyMatch(argument -> argument.holdsDecimals() || (isAggregate && argument.type() == DataType.BIGDECIMAL));
    values = new Values(clock, sharesScale);
  }

  void writeRow(Tuple row, Writer out) throws ExecException {
    // To a call of no arguments, Pig passes null or the relation's whole row.
    if (!arguments.isEmpty()) {
      Values.writeFields(arguments, row, out);
    }
    if (appended.length > 0) {
      out.putRaw(appended);
    }
  }

  /** The result for the input, which is a row or an aggregate's log. */
  Object evaluate() {
    Object value = values.read(result, run(EVALUATE));
    Reference.reachabilityFence(this);
    return value;
  }
}
