package udf.library;

import org.apache.spark.unsafe.Platform;

/** Reads what the native library wrote, which it has checked against the type. */
final class Reader {
  private long address;

  Reader at(long address) {
    this.address = address;
    return this;
  }

  boolean isPresent() {
    return Platform.getByte(null, address++) != 0;
  }

  long word() {
    address += 8;
    return Platform.getLong(null, address - 8);
  }

  byte[] bytes() {
    byte[] bytes = new byte[(int) word()];
    Platform.copyMemory(null, address, bytes, Platform.BYTE_ARRAY_OFFSET, bytes.length);
    address += bytes.length;
    return bytes;
  }
}
