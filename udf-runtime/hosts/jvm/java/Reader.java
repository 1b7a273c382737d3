package udf.library;

import static udf.library.Memory.FIRST_BYTE;
import static udf.library.Memory.UNSAFE;

/** Reads what the native library wrote, which it has checked against the type. */
final class Reader {
  private long address;

  Reader at(long address) {
    this.address = address;
    return this;
  }

  boolean isPresent() {
    return UNSAFE.getByte(address++) != 0;
  }

  long word() {
    address += 8;
    return UNSAFE.getLong(address - 8);
  }

  byte[] bytes() {
    byte[] bytes = new byte[(int) word()];
    UNSAFE.copyMemory(null, address, bytes, FIRST_BYTE, bytes.length);
    address += bytes.length;
    return bytes;
  }
}
