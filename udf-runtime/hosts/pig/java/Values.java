package udf.library;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;

/**
 * Pig's values to and from the runtime's {@code Layout}.
 *
 * @param clock the zone of a result that has none
 * @param trims whether decimals lose the zeros that {@link Shape#SHARED_SCALE} gave them
 */
record Values(DateTimeZone clock, boolean trims) {
  static final TupleFactory TUPLES = TupleFactory.getInstance();
  private static final BigInteger TOO_MANY_DIGITS = BigInteger.TEN.pow(Shape.MOST_DIGITS);

  static void writeFields(List<Shape> fields, Tuple tuple, Writer out) throws ExecException {
    int count = fields.size();
    if (tuple.size() != count) {
      throw new Misfit("a tuple has " + tuple.size() + " fields, and its schema has " + count);
    }
    for (int position = 0; position < count; position++) {
      write(fields.get(position), tuple.get(position), out);
    }
  }

  /** Pig trusts a loader or a function to give what its schema says, so each value's class is checked here. */
  private static void write(Shape shape, Object value, Writer out) throws ExecException {
    byte type = shape.type();
    if (value == null) {
      out.putNull();
    } else if (type == DataType.LONG && value instanceof Long whole) {
      out.put(whole.longValue());
    } else if (type == DataType.DOUBLE && value instanceof Double real) {
      out.put(real.doubleValue());
    } else if (type == DataType.CHARARRAY && value instanceof String text) {
      out.put(text.getBytes(UTF_8));
    } else if ((type == DataType.INTEGER || type == DataType.LONG) && value instanceof Integer whole) {
      out.put(whole.longValue());
    } else {
      writeRarer(shape, value, out);
    }
  }

  private static void writeRarer(Shape shape, Object value, Writer out) throws ExecException {
    byte type = shape.type(), found = DataType.findType(value);
    if (type == DataType.BYTEARRAY && !DataType.isComplex(found)) {
      // An untyped field, such as a map's value, may keep the class that it was made with.
      out.put(value instanceof DataByteArray bytes ? bytes.get() : value.toString().getBytes(UTF_8));
      return;
    }
    if (found != type && !(type == DataType.DOUBLE && found == DataType.FLOAT)) {
      throw new Misfit("a value is of the type " + DataType.findTypeName(found) + ", and its schema says "
          + DataType.findTypeName(type) + "; cast it");
    }
    switch (type) {
      case DataType.BOOLEAN -> out.put(((Boolean) value).booleanValue());
      case DataType.FLOAT, DataType.DOUBLE -> out.put(((Number) value).doubleValue());
      case DataType.DATETIME -> out.put(((DateTime) value).getMillis());
      case DataType.BIGINTEGER -> writeWide((BigInteger) value, out);
      case DataType.BIGDECIMAL -> writeWide(unscaled((BigDecimal) value, shape.scale()), out);
      case DataType.TUPLE -> {
        out.putByte((byte) 1);
        writeFields(shape.fields(), (Tuple) value, out);
      }
      case DataType.BAG -> {
        out.put(((DataBag) value).size());
        for (Tuple tuple : (DataBag) value) {
          if (tuple == null) {
            out.putNull();
            continue;
          }
          if (shape.fields().size() > 1) {
            out.putByte((byte) 1);
          }
          writeFields(shape.fields(), tuple, out);
        }
      }
      default -> {
        out.put(((Map<?, ?>) value).size());
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
          out.put(entry.getKey().toString().getBytes(UTF_8));
          write(shape.fields().get(0), entry.getValue(), out);
        }
      }
    }
  }

  private static BigInteger unscaled(BigDecimal value, int scale) {
    // Checked first, since 1E+999999999 would take long to rescale.
    BigDecimal shortest = value.stripTrailingZeros();
    if (shortest.scale() > scale || (value.signum() != 0 && (long) shortest.precision() - shortest.scale() > Shape.MOST_DIGITS - scale)) {
      throw new Misfit("a bigdecimal does not fit " + Shape.MOST_DIGITS + " digits, of which " + scale + " are places");
    }
    return shortest.setScale(scale).unscaledValue();
  }

  private static void writeWide(BigInteger value, Writer out) {
    if (value.abs().compareTo(TOO_MANY_DIGITS) >= 0) {
      throw new Misfit("a biginteger has more than " + Shape.MOST_DIGITS + " digits");
    }
    out.putWide(value.longValue(), value.shiftRight(Long.SIZE).longValue());
  }

  Object read(Shape shape, Reader in) {
    if (!in.isPresent()) {
      return null;
    }
    return switch (shape.type()) {
      case DataType.LONG -> Long.valueOf(in.word());
      case DataType.DOUBLE -> Double.valueOf(Double.longBitsToDouble(in.word()));
      case DataType.CHARARRAY -> new String(in.bytes(), UTF_8);
      case DataType.INTEGER -> Integer.valueOf((int) in.word());
      case DataType.BOOLEAN -> Boolean.valueOf(in.word() != 0);
      default -> readRarer(shape, in);
    };
  }

  private Object readRarer(Shape shape, Reader in) {
    return switch (shape.type()) {
      case DataType.FLOAT -> Float.valueOf((float) Double.longBitsToDouble(in.word()));
      case DataType.BYTEARRAY -> new DataByteArray(in.bytes());
      case DataType.BIGINTEGER -> readWide(in);
      case DataType.BIGDECIMAL -> {
        BigDecimal decimal = new BigDecimal(readWide(in), shape.scale());
        yield trims ? decimal.setScale(Math.max(0, decimal.stripTrailingZeros().scale())) : decimal;
      }
      case DataType.DATETIME -> shape.zone() == null
          ? new DateTime(clock.convertLocalToUTC(in.word(), false), clock)
          : new DateTime(in.word(), shape.zone());
      case DataType.TUPLE -> readFields(shape.fields(), in);
      case DataType.BAG -> {
        List<Tuple> tuples = new ArrayList<>();
        int width = shape.fields().size();
        for (long left = in.word(); left > 0; left--) {
          // A bag of Pig's has no null tuple.
          tuples.add(width == 1 || in.isPresent() ? readFields(shape.fields(), in) : TUPLES.newTuple(width));
        }
        yield BagFactory.getInstance().newDefaultBag(tuples);
      }
      default -> {
        Map<String, Object> map = new LinkedHashMap<>();
        for (long left = in.word(); left > 0; left--) {
          in.isPresent();
          map.put(new String(in.bytes(), UTF_8), read(shape.fields().get(0), in));
        }
        yield map;
      }
    };
  }

  private Tuple readFields(List<Shape> fields, Reader in) {
    List<Object> values = new ArrayList<>(fields.size());
    for (Shape field : fields) {
      values.add(read(field, in));
    }
    return TUPLES.newTupleNoCopy(values);
  }

  private static BigInteger readWide(Reader in) {
    long low = in.word(), high = in.word();
    return new BigInteger(ByteBuffer.allocate(2 * Long.BYTES).putLong(high).putLong(low).array());
  }
}
