package udf.library;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.pig.data.DataType;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;

/**
 * A field of Pig's, with what a column needs here and Pig leaves to each value: a decimal's scale and a datetime's zone.
 *
 * <p>In words it is its name in hexadecimal and its type's name. Then comes a decimal's scale; a datetime's zone, or
 * {@code -} for none; or the number of fields in a container, and each of them. A map has one, for its values.
 */
record Shape(String name, byte type, int scale, DateTimeZone zone, List<Shape> fields) {
  static final int MOST_DIGITS = 38;
  /** The scale of decimals that share a type: those in a container, or in a group. */
  static final int SHARED_SCALE = 18;

  static Shape of(FieldSchema field) {
    // After a join or FLATTEN, a name starts with its relation's.
    String name = field.alias == null ? "" : field.alias.substring(field.alias.lastIndexOf(':') + 1);
    List<Shape> fields = switch (field.type) {
      case DataType.TUPLE -> fieldsOf(field.schema, "a tuple");
      case DataType.BAG -> fieldsOf(tupleOf(field), "a bag");
      case DataType.MAP -> isUnknown(field.schema)
          ? List.of(of(new FieldSchema(null, DataType.BYTEARRAY)))
          : fieldsOf(field.schema, "a map");
      default -> List.of();
    };
    return new Shape(name, field.type, SHARED_SCALE, DateTimeZone.getDefault(), fields);
  }

  private static boolean isUnknown(Schema schema) {
    return schema == null || schema.size() == 0;
  }

  private static Schema tupleOf(FieldSchema bag) {
    boolean hasTuple = bag.schema != null && bag.schema.size() == 1 && bag.schema.getFields().get(0).type == DataType.TUPLE;
    return hasTuple ? bag.schema.getFields().get(0).schema : bag.schema;
  }

  private static List<Shape> fieldsOf(Schema schema, String container) {
    if (isUnknown(schema)) {
      throw new Misfit(container + " has no schema; give it one with AS or a cast, or pick its fields, as in A.$0");
    }
    return schema.getFields().stream().map(Shape::of).toList();
  }

  static Shape parse(Iterator<String> words) {
    String name = Request.text(words.next()), typeName = words.next();
    byte type = typeName.equals("NULL") ? DataType.BYTEARRAY : DataType.findTypeByName(typeName);
    int scale = type == DataType.BIGDECIMAL ? Integer.parseInt(words.next()) : 0;
    String zone = type == DataType.DATETIME ? words.next() : "-";
    List<Shape> fields = new ArrayList<>();
    for (int left = DataType.isComplex(type) ? Integer.parseInt(words.next()) : 0; left > 0; left--) {
      fields.add(parse(words));
    }
    return new Shape(name, type, scale, zone.equals("-") ? null : DateTimeZone.forID(zone), fields);
  }

  static String words(List<Shape> fields) {
    StringBuilder words = new StringBuilder().append(fields.size());
    for (Shape field : fields) {
      words.append(' ').append(Request.hexadecimal(field.name)).append(' ').append(DataType.findTypeName(field.type));
      switch (field.type) {
        case DataType.BIGDECIMAL -> words.append(' ').append(field.scale);
        case DataType.DATETIME -> words.append(' ').append(field.zone.getID());
        case DataType.TUPLE, DataType.BAG, DataType.MAP -> words.append(' ').append(words(field.fields));
        default -> { }
      }
    }
    return words.toString();
  }

  FieldSchema toField() throws FrontendException {
    Schema inside = new Schema();
    for (Shape field : fields) {
      inside.add(field.toField());
    }
    if (type == DataType.BAG) {
      inside = new Schema(new FieldSchema(null, inside, DataType.TUPLE));
    }
    return new FieldSchema(name.isEmpty() ? null : name, DataType.isComplex(type) ? inside : null, type);
  }

  /** Whether each value has a scale or a zone of its own. */
  boolean varies() {
    return type == DataType.BIGDECIMAL || type == DataType.DATETIME;
  }

  /** With the value's own scale or zone. */
  Shape like(Object value) {
    if (type == DataType.BIGDECIMAL) {
      // Zeros at the end give way to the whole digits.
      int own = value instanceof BigDecimal it ? Math.min(it.scale(), MOST_DIGITS - it.precision() + it.scale()) : 0;
      return new Shape(name, type, Math.max(0, Math.min(own, MOST_DIGITS)), zone, fields);
    }
    return value instanceof DateTime at ? new Shape(name, type, scale, at.getZone(), fields) : this;
  }

  boolean holdsDecimals() {
    return fields.stream().anyMatch(field -> field.type == DataType.BIGDECIMAL || field.holdsDecimals());
  }
}
