package udf.library;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.Arrays;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.util.TaskCompletionListener;

/**
 * One call as one thread runs it, and the only owner of native memory: the bound function and a buffer for its input.
 *
 * <p>They are freed when the task ends, however it ends. Outside a task's own thread that is left to the collector.
 */
final class Site extends Writer {
  private static final Cleaner CLEANER = Cleaner.create();
  private static final int FIRST_BYTES = 256;

  /** Null once closed. */
  Thread owner = Thread.currentThread();

  private final Codec[] arguments;
  private final Codec result;
  private final Reader reader = new Reader();
  private final long handle;
  private final Memory memory;
  private final Cleaner.Cleanable cleanable;

  private static final class Memory implements Runnable {
    long handle;
    volatile long buffer;

    @Override
    public void run() {
      Native.close(handle);
      Platform.freeMemory(buffer);
    }
  }

  Site(Call.Planned call) {
    Native.load();
    arguments = Arrays.stream(call.arguments()).map(Codec::new).toArray(Codec[]::new);
    result = new Codec(call.result());
    memory = new Memory();
    handle = memory.handle = Native.open(call.request());
    cleanable = CLEANER.register(this, memory);
    resize(FIRST_BYTES);
    TaskContext task = TaskContext.get();
    if (task != null && !task.isCompleted()) {
      task.addTaskCompletionListener((TaskCompletionListener) ended -> closeIfOwner());
    }
  }

  /** Another thread might be in the middle of a call. */
  private void closeIfOwner() {
    if (owner == Thread.currentThread()) {
      owner = null;
      cleanable.clean();
    }
  }

  @Override
  void resize(int capacity) {
    memory.buffer = Platform.reallocateMemory(memory.buffer, length(), capacity);
    moveTo(null, memory.buffer, length(), capacity);
  }

  /** Empties the input. */
  Site start() {
    clear();
    return this;
  }

  /** Adds an argument whose Java class does not say enough about its type. */
  void put(int position, Object value) {
    arguments[position].writeObject(value, this);
  }

  void writeRow(InternalRow row, Writer writer) {
    for (int position = 0; position < arguments.length; position++) {
      arguments[position].write(row, position, writer);
    }
  }

  /** The result for the input, which is a scalar's arguments or an aggregate's log. */
  Object evaluate() {
    Object value = result.read(reader.at(Native.evaluate(handle, address(), length())));
    Reference.reachabilityFence(this);
    return value;
  }

  /** The input, which is an aggregate's log, as one entry. */
  byte[] compact() {
    reader.at(Native.compact(handle, address(), length())).isPresent();
    byte[] entry = reader.bytes();
    Reference.reachabilityFence(this);
    return entry;
  }
}
