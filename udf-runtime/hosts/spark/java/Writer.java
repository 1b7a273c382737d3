package udf.library;

import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/** Appends values, as {@code wire.rs} describes them, to memory on or off the heap. */
abstract class Writer {
  private static final int MOST_BYTES = Integer.MAX_VALUE - 64;
  private static final int LEAST_BYTES = 64;

  private Object base;
  private long address;
  private int length;
  private int capacity;

  /** Calls {@link #moveTo} with this much memory, which starts with what has been written. */
  abstract void resize(int capacity);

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
      throw new IllegalArgumentException("the arguments of one call, or one state, hold at most 2 GiB");
    }
    resize((int) Math.min(MOST_BYTES, Math.max(needed, Math.max(LEAST_BYTES, 2L * capacity))));
  }

  final void putByte(byte value) {
    long at = reserve(1);
    Platform.putByte(base, at, value);
  }

  final void putNull() {
    putByte((byte) 0);
  }

  final void putAll(Writer other) {
    int bytes = other.length;
    long at = reserve(bytes);
    Platform.copyMemory(other.base, other.address, base, at, bytes);
  }

  final void put(long value) {
    long at = reserve(9);
    Platform.putByte(base, at, (byte) 1);
    Platform.putLong(base, at + 1, value);
  }

  final void put(boolean value) {
    put(value ? 1L : 0L);
  }

  final void put(double value) {
    put(Double.doubleToRawLongBits(value));
  }

  final void put(long low, long high) {
    put(low);
    long at = reserve(8);
    Platform.putLong(base, at, high);
  }

  final void put(UTF8String text) {
    if (text == null) {
      putNull();
    } else {
      putBytes(text.getBaseObject(), text.getBaseOffset(), text.numBytes());
    }
  }

  final void put(byte[] bytes) {
    if (bytes == null) {
      putNull();
    } else {
      putBytes(bytes, Platform.BYTE_ARRAY_OFFSET, bytes.length);
    }
  }

  private void putBytes(Object source, long offset, int bytes) {
    put(bytes);
    long at = reserve(bytes);
    Platform.copyMemory(source, offset, base, at, bytes);
  }
}
