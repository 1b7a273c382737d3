package udf.library;

import static udf.library.Memory.FIRST_BYTE;
import static udf.library.Memory.UNSAFE;

import java.util.Arrays;

/** Appends values, as the runtime's {@code Layout} describes them, to an array or to the memory of a subclass. */
public abstract class Writer {
  /** A value is on the heap several times while it crosses, and its elements are larger there. */
  static final int MOST_BYTES = (int) Math.min(Integer.MAX_VALUE - 64, Runtime.getRuntime().maxMemory() / 8);
  static final String TOO_LARGE = "one call's arguments, one result and one state each hold at most 2 GiB, and at most "
      + "an eighth of the JVM's heap; here that is " + (MOST_BYTES >> 20) + " MiB";

  private static final int LEAST_BYTES = 64;
  private static final byte[] EMPTY = {};

  private Object base = EMPTY;
  private long address = FIRST_BYTE;
  private int length;
  private int capacity;

  /** The function's name, for messages. */
  abstract String function();

  /** Calls {@link #moveTo} with this much memory, which starts with what has been written. */
  void resize(int capacity) {
    moveTo(Arrays.copyOf((byte[]) base, capacity), FIRST_BYTE, length, capacity);
  }

  final void moveTo(Object base, long address, int length, int capacity) {
    this.base = base;
    this.address = address;
    this.length = length;
    this.capacity = capacity;
  }

  final Object base() {
    return base;
  }

  final long address() {
    return address;
  }

  final int length() {
    return length;
  }

  final void clear() {
    length = 0;
  }

  final byte[] toBytes() {
    byte[] bytes = new byte[length];
    UNSAFE.copyMemory(base, address, bytes, FIRST_BYTE, length);
    return bytes;
  }

  /** The address of this many more bytes. It may change {@code base}. */
  private long reserve(int bytes) {
    if (bytes > capacity - length) {
      grow((long) length + bytes);
    }
    long at = address + length;
    length += bytes;
    return at;
  }

  private void grow(long needed) {
    if (needed > MOST_BYTES) {
      throw new IllegalArgumentException(function() + " failed: " + TOO_LARGE);
    }
    resize((int) Math.min(MOST_BYTES, Math.max(needed, Math.max(LEAST_BYTES, 2L * capacity))));
  }

  final void putByte(byte value) {
    long at = reserve(1);
    UNSAFE.putByte(base, at, value);
  }

  final void putAll(Writer other) {
    int bytes = other.length;
    long at = reserve(bytes);
    UNSAFE.copyMemory(other.base, other.address, base, at, bytes);
  }

  /** Bytes that are laid out already. */
  final void putRaw(byte[] bytes) {
    long at = reserve(bytes.length);
    UNSAFE.copyMemory(bytes, FIRST_BYTE, base, at, bytes.length);
  }

  public final void putNull() {
    putByte((byte) 0);
  }

  public final void put(long value) {
    long at = reserve(9);
    UNSAFE.putByte(base, at, (byte) 1);
    UNSAFE.putLong(base, at + 1, value);
  }

  public final void put(boolean value) {
    put(value ? 1L : 0L);
  }

  public final void put(double value) {
    put(Double.doubleToRawLongBits(value));
  }

  public final void put(byte[] bytes) {
    if (bytes == null) {
      putNull();
    } else {
      putBytes(bytes, FIRST_BYTE, bytes.length);
    }
  }

  final void putWide(long low, long high) {
    put(low);
    long at = reserve(8);
    UNSAFE.putLong(base, at, high);
  }

  final void putBytes(Object source, long offset, int bytes) {
    put(bytes);
    long at = reserve(bytes);
    UNSAFE.copyMemory(source, offset, base, at, bytes);
  }
}
