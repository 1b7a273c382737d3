package udf.library;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.TypeCheckResult;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ImplicitCastInputTypes;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.aggregate.ImperativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;
import org.apache.spark.sql.types.AbstractDataType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * An aggregate whose state is a {@link Log}.
 *
 * <p>Its children are its arguments and then a guard, which starts as {@code true}. PIVOT hides a row by making every
 * child null, and the guard tells such a row from one whose arguments are null.
 */
public class AggregateCall extends TypedImperativeAggregate<Log> implements ImplicitCastInputTypes, Serializable {
  private static final long serialVersionUID = 1;
  /** What Java's serialisation puts before the bytes of an array. No log starts so. */
  private static final int JAVA_HEADER_BYTES = 27;
  private static final byte JAVA_HEADER_START = (byte) 0xAC;

  final Call call;
  private final Seq<Expression> children;
  private final int mutableOffset;
  private final int inputOffset;
  private final boolean isGuarded;
  private transient UnsafeProjection projection;

  public AggregateCall(Call call, Seq<Expression> children, int mutableOffset, int inputOffset) {
    this.call = call;
    this.children = children;
    this.mutableOffset = mutableOffset;
    this.inputOffset = inputOffset;
    isGuarded = !(children.last() instanceof Literal guard && guard.value() != null);
  }

  static AggregateCall of(Call call, List<Expression> arguments) {
    List<Expression> children = new ArrayList<>(arguments);
    children.add(new Literal(true, DataTypes.BooleanType));
    return new AggregateCall(call, Seqs.of(children), 0, 0);
  }

  AggregateCall with(Call call, Seq<Expression> children, int mutableOffset, int inputOffset) {
    return new AggregateCall(call, children, mutableOffset, inputOffset);
  }

  AggregateCall withCall(Call call) {
    return with(call, children, mutableOffset, inputOffset);
  }

  @Override
  public Log createAggregationBuffer() {
    return new Log(call);
  }

  @Override
  public Log update(Log state, InternalRow input) {
    InternalRow row = (projection == null ? project() : projection).apply(input);
    return isGuarded && row.isNullAt(call.planned.passed()) ? state : call.site().update(state, row);
  }

  private UnsafeProjection project() {
    List<Expression> passed = new ArrayList<>(Seqs.list(children).subList(0, call.planned.passed()));
    if (isGuarded) {
      passed.add(children.last());
    }
    projection = UnsafeProjection.create(Seqs.of(passed));
    projection.initialize(TaskContext.getPartitionId());
    return projection;
  }

  @Override
  public Log merge(Log state, Log other) {
    return state.addAll(other);
  }

  @Override
  public Object eval(Log state) {
    return call.site().finish(state);
  }

  @Override
  public byte[] serialize(Log state) {
    return state.save();
  }

  /** A stream's checkpoint may hold states that Spark serialised for {@link CatalogAggregate}. */
  @Override
  public Log deserialize(byte[] bytes) {
    boolean hasHeader = bytes.length > 0 && bytes[0] == JAVA_HEADER_START;
    return new Log(call, hasHeader ? Arrays.copyOfRange(bytes, JAVA_HEADER_BYTES, bytes.length) : bytes);
  }

  /** Spark asks while it plans, whether or not any group will be empty, so a failure here must not fail the query. */
  @Override
  public Option<Literal> defaultResult() {
    Object result;
    try {
      result = eval(createAggregationBuffer());
    } catch (RuntimeException failure) {
      return Option.empty();
    }
    Class<?> asker = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).getCallerClass();
    return result == null ? Option.empty() : EmptyResults.offer(this, new Literal(result, dataType()), asker);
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
  public boolean deterministic() {
    return !call.planned.isVolatile() && super.deterministic();
  }

  @Override
  public Seq<AbstractDataType> inputTypes() {
    List<DataType> types = new ArrayList<>(List.of(call.planned.arguments()));
    types.add(DataTypes.BooleanType);
    return Seqs.of(types);
  }

  @Override
  public TypeCheckResult checkInputDataTypes() {
    return ImplicitCastInputTypes.super.checkInputDataTypes();
  }

  @Override
  public Seq<Expression> children() {
    return children;
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return with(call, children, mutableOffset, inputOffset);
  }

  @Override
  public int mutableAggBufferOffset() {
    return mutableOffset;
  }

  @Override
  public ImperativeAggregate withNewMutableAggBufferOffset(int offset) {
    return with(call, children, offset, inputOffset);
  }

  @Override
  public int inputAggBufferOffset() {
    return inputOffset;
  }

  @Override
  public ImperativeAggregate withNewInputAggBufferOffset(int offset) {
    return with(call, children, mutableOffset, offset);
  }

  final List<Expression> arguments() {
    return Seqs.list(children).subList(0, call.planned.arguments().length);
  }

  @Override
  public String prettyName() {
    return call.name;
  }

  @Override
  public String sql() {
    return sql(false);
  }

  @Override
  public String sql(boolean isDistinct) {
    String start = call.name + (isDistinct ? "(DISTINCT " : "(");
    return arguments().stream().map(Expression::sql).collect(Collectors.joining(", ", start, ")"));
  }

  @Override
  public Iterator<Object> stringArgs() {
    return Seqs.<Object>of(arguments()).iterator();
  }

  List<Object> fields() {
    return List.of(call, children, mutableOffset, inputOffset);
  }

  @Override
  public int productArity() {
    return fields().size();
  }

  @Override
  public Object productElement(int position) {
    return fields().get(position);
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof AggregateCall;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof AggregateCall same && same.fields().equals(fields());
  }
}
