package udf.library;

import static udf.library.Memory.FIRST_BYTE;

import java.io.Serializable;

/**
 * One group's state: partial states, and rows that are yet to be folded in. {@code aggregate.rs} has the format.
 *
 * <p>It lies wholly on the Java heap, so the engine may drop it at any time, and one native call serves many rows.
 */
final class Log extends Writer implements Serializable {
  private static final long serialVersionUID = 1;
  /** A little under a power of two, which is the size that the array then stays at. */
  private static final int PENDING_BYTES = (4 << 10) - 128;
  /** A running window finishes after every row, and would fold the same entries again each time. */
  private static final int ENTRIES_AT_FINISH = 32;
  private static final byte ROW = 0;

  private final transient NativeCall.Source call;
  private transient int entries;
  private transient boolean hasRows;
  /** Grows with the state, so that the time spent copying a large one stays linear. */
  private transient long compactAt = PENDING_BYTES;

  Log(NativeCall.Source call) {
    this.call = call;
  }

  /** Takes over the bytes from {@link #save}. */
  Log(NativeCall.Source call, byte[] saved) {
    this(call);
    restart(saved, saved.length);
  }

  @Override
  String function() {
    return call.site().function();
  }

  /** The memory starts with a compacted log of this length. */
  private void restart(byte[] memory, int length) {
    moveTo(memory, FIRST_BYTE, length, memory.length);
    entries = length == 0 ? 0 : 1;
    hasRows = false;
    compactAt = Math.max(PENDING_BYTES, Math.min(2L * length, (length + (long) MOST_BYTES) / 2));
  }

  /** The row's arguments are put next, and then {@link #endRow} is called. */
  void startRow() {
    putByte(ROW);
  }

  Log endRow() {
    hasRows = true;
    return added(1);
  }

  Log addAll(Log other) {
    putAll(other);
    hasRows |= other.hasRows;
    return added(other.entries);
  }

  /** Adds the bytes of another log. */
  void addAll(byte[] other) {
    putRaw(other);
    hasRows = true;
    added(1);
  }

  /** Empties the log, for another group. */
  void reset() {
    clear();
    entries = 0;
    hasRows = false;
    compactAt = PENDING_BYTES;
  }

  private Log added(int count) {
    entries += count;
    if (length() > compactAt) {
      compact();
    }
    return this;
  }

  private void compact() {
    if (hasRows || entries > 1) {
      // The array is kept, or each round would grow a new one and the collector would copy them all.
      byte[] compacted = load().compact(), memory = (byte[]) base();
      if (compacted.length < memory.length) {
        System.arraycopy(compacted, 0, memory, 0, compacted.length);
      } else {
        memory = compacted;
      }
      restart(memory, compacted.length);
    }
  }

  /** Makes this log the input of the thread's call, whose {@code EVALUATE} step then gives the group's result. */
  void prepareToFinish() {
    if (entries > ENTRIES_AT_FINISH) {
      compact();
    }
    load();
  }

  private NativeCall load() {
    NativeCall site = call.site();
    site.clear();
    site.putAll(this);
    return site;
  }

  /** Only a partial state, with no rows. */
  byte[] save() {
    compact();
    return toBytes();
  }

  /** Plain bytes, since an engine may read states without this jar's class loader. */
  private Object writeReplace() {
    return save();
  }
}
