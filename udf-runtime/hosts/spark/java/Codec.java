package udf.library;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.UTF8String;

/** Spark's internal values of one type, to and from the bytes that {@link Writer} and {@link Reader} handle. */
final class Codec {
  private enum Kind {
    NULL, BOOLEAN, BYTE, SHORT, INT, LONG, FLOAT, DOUBLE, DECIMAL, TEXT, BYTES, NANOS, STRUCT, ARRAY, MAP,
    INTERVAL, VARIANT,
    /** An interval of years and months. It is never a result. */
    MONTHS,
    /** A struct of one field in an array, which a bag holds as that field. It is never a result. */
    ONLY_FIELD
  }

  private static final long DAY_MICROS = 86_400_000_000L;

  private final DataType type;
  private final Kind kind;
  private final Codec[] inner;

  Codec(DataType type) {
    this(type, false);
  }

  private Codec(DataType given, boolean isElement) {
    type = given instanceof UserDefinedType<?> defined ? defined.sqlType() : given;
    if (type instanceof StructType struct) {
      inner = Arrays.stream(struct.fields()).map(field -> new Codec(field.dataType())).toArray(Codec[]::new);
    } else if (type instanceof ArrayType array) {
      inner = new Codec[] {new Codec(array.elementType(), true)};
    } else if (type instanceof MapType map) {
      inner = new Codec[] {new Codec(map.keyType()), new Codec(map.valueType())};
    } else {
      inner = new Codec[0];
    }
    boolean isOnlyField = isElement && type instanceof StructType && inner.length == 1 && inner[0].kind != Kind.STRUCT;
    kind = isOnlyField ? Kind.ONLY_FIELD : kind(type.typeName());
  }

  /** By name, so that this compiles against a Spark that lacks the newer types. Planning refuses those not here. */
  private static Kind kind(String name) {
    return switch (name.split("[( ]")[0]) {
      case "boolean" -> Kind.BOOLEAN;
      case "byte" -> Kind.BYTE;
      case "short" -> Kind.SHORT;
      case "integer", "date" -> Kind.INT;
      case "long", "time", "timestamp" -> Kind.LONG;
      case "interval" -> name.equals("interval") ? Kind.INTERVAL : isMonths(name) ? Kind.MONTHS : Kind.LONG;
      case "variant" -> Kind.VARIANT;
      case "timestamp_ltz", "timestamp_ntz" -> name.contains("(") ? Kind.NANOS : Kind.LONG;
      case "float" -> Kind.FLOAT;
      case "double" -> Kind.DOUBLE;
      case "decimal" -> Kind.DECIMAL;
      case "string", "char", "varchar" -> Kind.TEXT;
      case "binary" -> Kind.BYTES;
      case "struct" -> Kind.STRUCT;
      case "array" -> Kind.ARRAY;
      case "map" -> Kind.MAP;
      default -> Kind.NULL;
    };
  }

  static boolean isMonths(String typeName) {
    return typeName.startsWith("interval year") || typeName.startsWith("interval month");
  }

  int depth() {
    return Arrays.stream(inner).mapToInt(codec -> codec.depth() + 1).max().orElse(0);
  }

  void write(SpecializedGetters from, int position, Writer out) {
    if (from.isNullAt(position)) {
      out.putNull();
      return;
    }
    switch (kind) {
      case BOOLEAN -> out.put(from.getBoolean(position));
      case BYTE -> out.put(from.getByte(position));
      case SHORT -> out.put(from.getShort(position));
      case INT -> out.put(from.getInt(position));
      case LONG -> out.put(from.getLong(position));
      case FLOAT -> out.put(from.getFloat(position));
      case DOUBLE -> out.put(from.getDouble(position));
      case TEXT -> writeText(from.getUTF8String(position), out);
      case BYTES -> out.put(from.getBinary(position));
      default -> writeObject(from.get(position, type), out);
    }
  }

  static void writeText(UTF8String text, Writer out) {
    if (text == null) {
      out.putNull();
    } else {
      out.putBytes(text.getBaseObject(), text.getBaseOffset(), text.numBytes());
    }
  }

  /** For the kinds that {@link Writer} cannot put by itself. */
  void writeObject(Object value, Writer out) {
    switch (value == null ? Kind.NULL : kind) {
      case DECIMAL -> writeDecimal((Decimal) value, out);
      case NANOS -> out.put(NanoTimestamps.toNanos(value));
      case MONTHS -> out.putWide(Integer.toUnsignedLong((Integer) value), 0);
      case INTERVAL -> writeInterval((CalendarInterval) value, out);
      case VARIANT -> writeText(Variants.toJson(value), out);
      case STRUCT -> {
        out.putByte((byte) 1);
        for (int field = 0; field < inner.length; field++) {
          inner[field].write((InternalRow) value, field, out);
        }
      }
      case ONLY_FIELD -> inner[0].write((InternalRow) value, 0, out);
      case ARRAY -> writeElements(out, (ArrayData) value);
      case MAP -> writeElements(out, ((MapData) value).keyArray(), ((MapData) value).valueArray());
      default -> out.putNull();
    }
  }

  private static void writeInterval(CalendarInterval interval, Writer out) {
    // Nanoseconds reach only 292 years.
    long spilled = Math.abs(interval.microseconds / DAY_MICROS) < 100_000 ? 0 : interval.microseconds / DAY_MICROS;
    long days = Math.toIntExact(interval.days + spilled);
    out.putWide(days << 32 | Integer.toUnsignedLong(interval.months), (interval.microseconds - spilled * DAY_MICROS) * 1000);
  }

  private static CalendarInterval readInterval(long calendar, long nanos) {
    if (nanos % 1000 != 0) {
      throw new IllegalArgumentException("an interval of " + nanos + " ns does not fit Spark's, which counts microseconds");
    }
    return new CalendarInterval((int) calendar, (int) (calendar >> 32), nanos / 1000);
  }

  private void writeElements(Writer out, ArrayData... arrays) {
    int count = arrays[0].numElements();
    out.put(count);
    for (int element = 0; element < count; element++) {
      for (int array = 0; array < arrays.length; array++) {
        inner[array].write(arrays[array], element, out);
      }
    }
  }

  private void writeDecimal(Decimal value, Writer out) {
    DecimalType decimal = (DecimalType) type;
    if (decimal.precision() <= Decimal.MAX_LONG_DIGITS() && value.scale() == decimal.scale()) {
      long mantissa = value.toUnscaledLong();
      out.putWide(mantissa, mantissa >> 63);
    } else {
      BigInteger mantissa = value.toJavaBigDecimal().setScale(decimal.scale(), RoundingMode.HALF_UP).unscaledValue();
      out.putWide(mantissa.longValue(), mantissa.shiftRight(64).longValue());
    }
  }

  /** Small enough to be inlined into generated code, where the box then costs nothing. */
  Object read(Reader in) {
    if (!in.isPresent()) {
      return null;
    } else if (kind == Kind.LONG) {
      return in.word();
    } else if (kind == Kind.DOUBLE) {
      return Double.longBitsToDouble(in.word());
    }
    return readRarer(in);
  }

  private Object readRarer(Reader in) {
    return switch (kind) {
      case BOOLEAN -> in.word() != 0;
      case BYTE -> (byte) in.word();
      case SHORT -> (short) in.word();
      case INT -> (int) in.word();
      case FLOAT -> (float) Double.longBitsToDouble(in.word());
      case DECIMAL -> readDecimal(in.word(), in.word());
      case TEXT -> UTF8String.fromBytes(in.bytes());
      case BYTES -> in.bytes();
      case NANOS -> NanoTimestamps.fromNanos(in.word());
      case INTERVAL -> readInterval(in.word(), in.word());
      case VARIANT -> Variants.fromJson(in.bytes());
      case STRUCT -> new GenericInternalRow(readStruct(in));
      case ARRAY -> new GenericArrayData(readElements(in)[0]);
      case MAP -> {
        Object[][] arrays = readElements(in);
        yield new ArrayBasedMapData(new GenericArrayData(arrays[0]), new GenericArrayData(arrays[1]));
      }
      case NULL, LONG, DOUBLE, MONTHS, ONLY_FIELD -> throw new IllegalStateException("no such result is read here: " + type);
    };
  }

  private Object[] readStruct(Reader in) {
    Object[] fields = new Object[inner.length];
    Arrays.setAll(fields, field -> inner[field].read(in));
    return fields;
  }

  private Object[][] readElements(Reader in) {
    Object[][] arrays = new Object[inner.length][(int) in.word()];
    for (int element = 0; element < arrays[0].length; element++) {
      for (int array = 0; array < arrays.length; array++) {
        arrays[array][element] = inner[array].read(in);
      }
    }
    return arrays;
  }

  private Decimal readDecimal(long low, long high) {
    DecimalType decimal = (DecimalType) type;
    if (high == low >> 63) {
      return Decimal.apply(low, decimal.precision(), decimal.scale());
    }
    BigInteger mantissa = new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array());
    return Decimal.apply(new BigDecimal(mantissa, decimal.scale()), decimal.precision(), decimal.scale());
  }
}
