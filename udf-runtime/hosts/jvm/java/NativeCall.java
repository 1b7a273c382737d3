package udf.library;

import static udf.library.Memory.UNSAFE;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;

/**
 * One call as one thread runs it, and the only owner of native memory: the bound function and a buffer for its input.
 *
 * <p>{@link #close} frees them, or else the collector does.
 */
public class NativeCall extends Writer {
  /** The steps of {@code call.rs}. */
  static final int EVALUATE = 0, COMPACT = 1, MORE_ROWS = 2;
  static final int START_WORDS = 3, UPDATE_WORDS = 4, MERGE_WORDS = 5, FINISH_WORDS = 6;

  private static final Cleaner CLEANER = Cleaner.create();
  private static final int FIRST_BYTES = 256;

  private final String function;
  private final Reader reader = new Reader();
  private final long handle;
  private final Owned owned = new Owned();
  private final Cleaner.Cleanable cleanable;

  /** Gives the current thread's own call. */
  interface Source {
    NativeCall site();
  }

  private static final class Owned implements Runnable {
    long handle;
    volatile long buffer;

    @Override
    public void run() {
      Native.close(handle);
      UNSAFE.freeMemory(buffer);
    }
  }

  NativeCall(String host, String function, String request) {
    Native.load();
    this.function = function;
    handle = owned.handle = Native.open(host, request, MOST_BYTES, TOO_LARGE);
    cleanable = CLEANER.register(this, owned);
    resize(FIRST_BYTES);
  }

  @Override
  final String function() {
    return function;
  }

  @Override
  final void resize(int capacity) {
    owned.buffer = UNSAFE.reallocateMemory(owned.buffer, capacity);
    moveTo(null, owned.buffer, length(), capacity);
  }

  /** Runs a step on the input. The output lasts until the next step, while this call is reachable. */
  final Reader run(int step) {
    return reader.at(Native.run(handle, step, address(), length()));
  }

  /** The input, which is an aggregate's log, as one entry. */
  final byte[] compact() {
    byte[] entry = run(COMPACT).bytes();
    Reference.reachabilityFence(this);
    return entry;
  }

  final void close() {
    cleanable.clean();
  }
}
