package udf.library;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.apache.spark.unsafe.types.UTF8String;

/** VARIANT, to and from JSON. Spark 3 lacks its classes, hence the reflection. */
final class Variants {
  private static final Constructor<?> CONSTRUCTOR;
  private static final Method TO_JSON;
  private static final Method PARSE;
  private static final Method VALUE;
  private static final Method METADATA;

  static {
    try {
      Class<?> held = Class.forName("org.apache.spark.unsafe.types.VariantVal");
      CONSTRUCTOR = held.getConstructor(byte[].class, byte[].class);
      TO_JSON = held.getMethod("toJson", ZoneId.class);
      PARSE = Class.forName("org.apache.spark.types.variant.VariantBuilder")
          .getMethod("parseJson", String.class, boolean.class);
      VALUE = PARSE.getReturnType().getMethod("getValue");
      METADATA = PARSE.getReturnType().getMethod("getMetadata");
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(error);
    }
  }

  private Variants() {}

  static UTF8String toJson(Object variant) {
    try {
      return UTF8String.fromString((String) TO_JSON.invoke(variant, ZoneOffset.UTC));
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(error);
    }
  }

  static Object fromJson(byte[] json) {
    try {
      Object parsed = PARSE.invoke(null, new String(json, StandardCharsets.UTF_8), false);
      return CONSTRUCTOR.newInstance(VALUE.invoke(parsed), METADATA.invoke(parsed));
    } catch (InvocationTargetException refused) {
      throw new IllegalArgumentException("a VARIANT cannot hold a result: " + refused.getCause(), refused.getCause());
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(error);
    }
  }
}
