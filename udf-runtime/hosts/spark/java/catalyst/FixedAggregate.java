package udf.library;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** An {@link AggregateCall} whose state is a few longs, so that Spark runs it in its hash table and generated code. */
public final class FixedAggregate extends DeclarativeAggregate {
  private static final long serialVersionUID = 1;

  private final Call call;
  private final Seq<Expression> children;
  private final long[] start;
  private final Seq<AttributeReference> state;

  public FixedAggregate(Call call, Seq<Expression> children, long[] start) {
    this.call = call;
    this.children = children;
    this.start = start;
    state = Seqs.of(IntStream.range(0, start.length).mapToObj(word -> new AttributeReference("word" + word,
        DataTypes.LongType, false, Metadata.empty(), NamedExpression.newExprId(), Seqs.of(List.of()))).toList());
  }

  /**
   * The step with our aggregates in this form, unless one that keeps an object would remain.
   *
   * <p>A stream keeps its form: its states are stored, and the layout of the words may change with each build.
   */
  static LogicalPlan inPlaceOfCalls(LogicalPlan step) {
    if (!(step instanceof Aggregate) || step.isStreaming()) {
      return step;
    }
    LogicalPlan after = step.transformExpressionsUp(Seqs.everywhere(FixedAggregate::inPlaceOfCall));
    return after.expressions().exists(each -> each.exists(TypedImperativeAggregate.class::isInstance)) ? step : after;
  }

  private static Expression inPlaceOfCall(Expression expression) {
    if (expression instanceof AggregateExpression whole && whole.aggregateFunction() instanceof AggregateCall given) {
      // A call of its own has memory of its own for the words.
      Call call = new Call(given.call.planned, given.call.name, given.call.serial);
      long[] start = call.site().startWords();
      if (start.length > 0) {
        FixedAggregate fixed = new FixedAggregate(call, filtered(given, whole.filter()), start);
        return whole.copy(fixed, whole.mode(), whole.isDistinct(), Option.empty(), whole.resultId());
      }
    }
    return expression;
  }

  /** The children, each null where FILTER drops the row. Spark itself would run a shared step before its filter. */
  private static Seq<Expression> filtered(AggregateCall call, Option<Expression> filter) {
    return filter.isEmpty() ? call.children() : Seqs.of(Seqs.list(call.children()).stream()
        .map(child -> new If(filter.get(), child, new Literal(null, child.dataType()))).toList());
  }

  @Override
  public Seq<AttributeReference> aggBufferAttributes() {
    return state;
  }

  @Override
  public Seq<Expression> initialValues() {
    return Seqs.of(Arrays.stream(start).mapToObj(word -> new Literal(word, DataTypes.LongType)).toList());
  }

  @Override
  public Seq<Expression> updateExpressions() {
    List<Expression> inputs = new ArrayList<>(Seqs.list(state));
    inputs.add(children.last());
    inputs.addAll(Seqs.list(children).subList(0, call.planned.passed()));
    return wordsAfter(new StateStep(call, StateStep.Kind.UPDATE, start.length, Seqs.of(inputs)));
  }

  @Override
  public Seq<Expression> mergeExpressions() {
    List<Expression> inputs = new ArrayList<>(Seqs.list(state));
    inputs.addAll(Seqs.list(inputAggBufferAttributes()));
    return wordsAfter(new StateStep(call, StateStep.Kind.MERGE, inputs.size(), Seqs.of(inputs)));
  }

  private Seq<Expression> wordsAfter(StateStep step) {
    return Seqs.of(IntStream.range(0, start.length)
        .mapToObj(word -> new StateStep(call, StateStep.Kind.READ, word, Seqs.of(List.of(step)))).toList());
  }

  @Override
  public Expression evaluateExpression() {
    return new StateStep(call, StateStep.Kind.FINISH, start.length, Seqs.of(Seqs.list(state)));
  }

  @Override
  public Option<Literal> defaultResult() {
    return new AggregateCall(new Call(call.planned, call.name, call.serial), children, 0, 0).defaultResult();
  }

  @Override
  public DataType dataType() {
    return call.planned.result();
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public Seq<Expression> children() {
    return children;
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new FixedAggregate(call, children, start);
  }

  /** Spark writes it into the name of a method. */
  @Override
  public String prettyName() {
    return call.name.replaceAll("\\W", "_");
  }

  @Override
  public Iterator<Object> stringArgs() {
    return Seqs.<Object>of(Seqs.list(children).subList(0, call.planned.arguments().length)).iterator();
  }

  @Override
  public int productArity() {
    return 3;
  }

  @Override
  public Object productElement(int position) {
    return List.of(call, children, start).get(position);
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof FixedAggregate;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof FixedAggregate same && same.call.equals(call) && same.children.equals(children);
  }

  /** Equal calls start alike, but for any padding. */
  @Override
  public int hashCode() {
    return List.of(call, children).hashCode();
  }
}
