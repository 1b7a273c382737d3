package udf.library;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;

/** Timestamps finer than a microsecond. Only recent versions of Spark have their class, hence the reflection. */
final class NanoTimestamps {
  private static final Constructor<?> CONSTRUCTOR;
  private static final Field MICROS;
  private static final Field NANOS;

  static {
    try {
      Class<?> type = Class.forName("org.apache.spark.unsafe.types.TimestampNanosVal");
      CONSTRUCTOR = type.getConstructor(long.class, short.class);
      MICROS = type.getField("epochMicros");
      NANOS = type.getField("nanosWithinMicro");
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(error);
    }
  }

  private NanoTimestamps() {}

  static long toNanos(Object timestamp) {
    try {
      return Math.addExact(Math.multiplyExact(MICROS.getLong(timestamp), 1000), NANOS.getShort(timestamp));
    } catch (ArithmeticException overflow) {
      throw new IllegalArgumentException("a timestamp in nanoseconds must lie between the years 1678 and 2261");
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(error);
    }
  }

  static Object fromNanos(long nanos) {
    try {
      return CONSTRUCTOR.newInstance(Math.floorDiv(nanos, 1000), (short) Math.floorMod(nanos, 1000));
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(error);
    }
  }
}
