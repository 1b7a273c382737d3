package udf.library;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Descending$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import scala.collection.immutable.Seq;

/** An ordered aggregate. WITHIN GROUP turns it into one that sorts; otherwise it must stand in a window with an order. */
public final class OrderedCall extends AggregateCall implements Release.WithinGroup {
  private static final long serialVersionUID = 1;

  /** What to say of a call that gives no order. */
  private final String unordered;

  public OrderedCall(Call call, Seq<Expression> children, String unordered, int mutableOffset, int inputOffset) {
    super(call, children, mutableOffset, inputOffset);
    this.unordered = unordered;
  }

  /** Refuses each such call in the expression that no window gives an order. */
  static void check(Expression expression) {
    if (expression instanceof OrderedCall call) {
      throw call.builder().refusal(Seqs.of(call.arguments()), call.unordered);
    }
    boolean isInOrder = expression instanceof WindowExpression window
        && window.windowFunction() instanceof AggregateExpression
        && window.windowSpec().orderSpec().exists(key -> !key.child().foldable());
    if (!isInOrder) {
      Seqs.list(expression.children()).forEach(OrderedCall::check);
    }
  }

  private Builder builder() {
    return new Builder(new Overloads(call.planned.function(), ""), call.name);
  }

  @Override
  public AggregateFunction withOrderingWithinGroup(Seq<SortOrder> order) {
    List<Expression> given = new ArrayList<>();
    List<Planner.Key> keys = new ArrayList<>();
    for (SortOrder key : Seqs.list(order)) {
      if (key.child().dataType().sql().contains("STRING COLLATE")) {
        throw builder().refusal(Seqs.of(arguments()),
            call.name + " sorts text by its bytes, so a key cannot have a collation; order by lower(..) or another key");
      }
      given.add(key.child());
      keys.add(new Planner.Key(key.direction() == Descending$.MODULE$, key.nullOrdering() == NullsFirst$.MODULE$));
    }
    JsonNode planned = Json.parse(call.planned.request()).get("arguments");
    for (Expression argument : arguments()) {
      String name = planned.get(given.size() - keys.size()).get("name").textValue();
      given.add(name == null ? argument : new NamedArgumentExpression(name, argument));
    }
    return builder().sorted(Seqs.of(given), keys);
  }

  @Override
  public boolean orderingFilled() {
    return false;
  }

  @Override
  public boolean isOrderingMandatory() {
    return false;
  }

  @Override
  public boolean isDistinctSupported() {
    return false;
  }

  /** A log does not keep the order of its states among its rows. No window of Spark's merges. */
  @Override
  public Log merge(Log state, Log other) {
    throw new IllegalStateException(unordered);
  }

  @Override
  AggregateCall with(Call call, Seq<Expression> children, int mutableOffset, int inputOffset) {
    return new OrderedCall(call, children, unordered, mutableOffset, inputOffset);
  }

  @Override
  List<Object> fields() {
    List<Object> fields = new ArrayList<>(super.fields());
    fields.add(2, unordered);
    return fields;
  }
}
