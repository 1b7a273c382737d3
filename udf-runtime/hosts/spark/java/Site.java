package udf.library;

import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Collection;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.util.TaskCompletionListener;

/** A native call on Spark's values, which is closed when its task ends, however it ends. Generated code uses it. */
public final class Site extends NativeCall {
  static final String HOST = "spark";

  static {
    Native.isCancelled = () -> TaskContext.get() != null && TaskContext.get().isInterrupted();
  }

  /** Null once closed. */
  Thread owner = Thread.currentThread();

  private final Codec[] arguments;
  private final Codec result;
  /** The last result of {@link #evaluateWord}. */
  public long word;
  /** Where the words of a fixed-width state lie, once that is known. */
  private long stateAddress;

  Site(Call.Planned call) {
    super(HOST, call.function(), call.request());
    arguments = Arrays.stream(call.arguments(), 0, call.passed()).map(Codec::new).toArray(Codec[]::new);
    result = new Codec(call.result());
    TaskContext task = TaskContext.get();
    if (task != null && !task.isCompleted()) {
      task.addTaskCompletionListener((TaskCompletionListener) ended -> closeIfOwner());
    }
  }

  /** Another thread might be in the middle of a call. */
  private void closeIfOwner() {
    if (owner == Thread.currentThread()) {
      owner = null;
      close();
    }
  }

  /** Empties the input. */
  public Site start() {
    clear();
    return this;
  }

  public void put(UTF8String text) {
    Codec.writeText(text, this);
  }

  /** Adds an argument whose Java class does not say enough about its type. */
  public void putObject(int position, Object value) {
    arguments[position].writeObject(value, this);
  }

  void writeRow(InternalRow row, Writer writer) {
    for (int position = 0; position < arguments.length; position++) {
      arguments[position].write(row, position, writer);
    }
  }

  /** The result for the input. */
  public Object evaluate() {
    Object value = result.read(run(EVALUATE));
    Reference.reachabilityFence(this);
    return value;
  }

  /** As {@link #evaluate()} with no boxing, for a number or a boolean. It says whether the result is not null. */
  public boolean evaluateWord() {
    Reader output = run(EVALUATE);
    boolean isPresent = output.isPresent();
    word = isPresent ? output.word() : 0;
    Reference.reachabilityFence(this);
    return isPresent;
  }

  /** Turns an aggregate to states of fixed width, and gives the words of a new one. It gives none if it cannot. */
  long[] startWords() {
    Reader output = run(START_WORDS);
    long[] words = new long[(int) output.word()];
    stateAddress = output.word();
    Arrays.setAll(words, position -> Memory.UNSAFE.getLong(stateAddress + 8L * position));
    Reference.reachabilityFence(this);
    return words;
  }

  /** Where a state's words go before each of the three steps below, and are afterwards. A second state follows them. */
  public long stateAddress() {
    if (stateAddress == 0 && startWords().length == 0) {
      throw new IllegalStateException(function() + " failed: its starting state could not be made again");
    }
    return stateAddress;
  }

  /** Adds the input to that state. */
  public void updateWords() {
    run(UPDATE_WORDS);
  }

  public void mergeWords() {
    run(MERGE_WORDS);
  }

  public Object finishWords() {
    Object value = result.read(run(FINISH_WORDS));
    Reference.reachabilityFence(this);
    return value;
  }

  /** A scalar's result. */
  Object evaluate(InternalRow row) {
    writeRow(row, start());
    return evaluate();
  }

  /** Adds a row to a state that is of this call. */
  Log update(Log state, InternalRow row) {
    state.startRow();
    writeRow(row, state);
    return state.endRow();
  }

  /** The result for a state that is of this call. */
  Object finish(Log state) {
    state.prepareToFinish();
    return evaluate();
  }

  /** Adds a table function's first rows to {@code rows}. Gives a cursor for the rest, or zero if there are none. */
  long firstRows(InternalRow arguments, Collection<InternalRow> rows) {
    writeRow(arguments, start());
    return readRows(EVALUATE, rows);
  }

  /** As {@link #firstRows}, from a cursor. */
  long moreRows(long cursor, Collection<InternalRow> rows) {
    start().put(cursor);
    return readRows(MORE_ROWS, rows);
  }

  private long readRows(int step, Collection<InternalRow> rows) {
    Reader output = run(step);
    for (Object row = result.read(output); row != null; row = result.read(output)) {
      rows.add((InternalRow) row);
    }
    long cursor = output.word();
    Reference.reachabilityFence(this);
    return cursor;
  }
}
