package udf.library;

import java.io.Serializable;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.unsafe.Platform;

/**
 * One group's state: partial states, and rows that are yet to be folded in. {@code aggregate.rs} has the format.
 *
 * <p>It lies wholly on the Java heap, so Spark may drop it at any time, and one native call serves many rows.
 */
final class Log extends Writer implements Serializable {
  private static final long serialVersionUID = 1;
  /** A little under a power of two, which is the size that the array then stays at. */
  private static final int PENDING_BYTES = (4 << 10) - 128;
  /** A running window finishes after every row, and would fold the same entries again each time. */
  private static final int ENTRIES_AT_FINISH = 32;
  private static final byte ROW = 0;

  private final transient Aggregate aggregate;
  private transient int entries;
  private transient boolean hasRows;
  /** Grows with the state, so that the time spent copying a large one stays linear. */
  private transient long compactAt;

  Log(Aggregate aggregate) {
    this(aggregate, new byte[0]);
  }

  Log(Aggregate aggregate, byte[] compacted) {
    this.aggregate = aggregate;
    restart(compacted, compacted.length);
  }

  /** The memory starts with a compacted log of this length. */
  private void restart(byte[] memory, int length) {
    moveTo(memory, Platform.BYTE_ARRAY_OFFSET, length, memory.length);
    entries = length == 0 ? 0 : 1;
    hasRows = false;
    compactAt = Math.max(PENDING_BYTES, 2L * length);
  }

  @Override
  void resize(int capacity) {
    moveTo(Arrays.copyOf((byte[]) base(), capacity), Platform.BYTE_ARRAY_OFFSET, length(), capacity);
  }

  Log addRow(InternalRow row) {
    putByte(ROW);
    aggregate.site().writeRow(row, this);
    hasRows = true;
    return added(1);
  }

  Log addAll(Log other) {
    putAll(other);
    hasRows |= other.hasRows;
    return added(other.entries);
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

  Object finish() {
    if (entries > ENTRIES_AT_FINISH) {
      compact();
    }
    return load().evaluate();
  }

  private Site load() {
    Site site = aggregate.site();
    site.start().putAll(this);
    return site;
  }

  /** Only a partial state is shuffled, and as plain bytes, since Spark reads states without this jar's class loader. */
  private Object writeReplace() {
    compact();
    return Arrays.copyOf((byte[]) base(), length());
  }
}
