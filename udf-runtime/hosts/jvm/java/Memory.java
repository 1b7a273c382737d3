package udf.library;

import java.lang.reflect.Field;
import sun.misc.Unsafe;

/** Unchecked access to memory on and off the heap. */
final class Memory {
  static final Unsafe UNSAFE = unsafe();
  /** Where the elements of a {@code byte[]} start. */
  static final long FIRST_BYTE = Unsafe.ARRAY_BYTE_BASE_OFFSET;

  private Memory() {}

  private static Unsafe unsafe() {
    try {
      Field field = Unsafe.class.getDeclaredField("theUnsafe");
      field.setAccessible(true);
      return (Unsafe) field.get(null);
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(error);
    }
  }
}
