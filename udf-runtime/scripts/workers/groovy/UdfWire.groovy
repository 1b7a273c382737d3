import groovy.transform.CompileStatic
import org.codehaus.groovy.runtime.InvokerHelper

import java.nio.Buffer
import java.nio.ByteBuffer
import java.nio.ByteOrder
import java.nio.charset.StandardCharsets
import java.time.*

/** A bag as a script takes it: the pair of its size and an iterator. It keeps its rows, so a script can return it. */
@CompileStatic
class UdfBag extends Tuple {
    final List rows

    UdfBag(List rows) {
        super([(long) rows.size(), rows.iterator()].toArray())
        this.rows = rows
    }
}

/** Reads values from the bytes of the worker protocol. */
@CompileStatic
class UdfReader {
    private final ByteBuffer data

    UdfReader(byte[] message) { data = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN) }

    static Tuple tuple(List fields) { new Tuple(fields.toArray()) }

    Object value() { valueOf(data.get()) }

    private Object valueOf(int tag) {
        if (tag == UdfTag.LONG) return data.getLong()
        if (tag == UdfTag.INT) return data.getInt()
        if (tag == UdfTag.DOUBLE) return data.getDouble()
        if (tag == UdfTag.FLOAT) return data.getFloat()
        if (tag == UdfTag.BOOLEAN) return data.get() != 0
        switch (String.valueOf((char) tag)) {
            case 's': return text()
            case '[': return values()
            case 'N': return null
            case 'T': return true
            case 'F': return false
            case '(': return tuple(values())
            case '{': return new UdfBag(values())
            case 'b': return sized()
            case 'n': return new BigInteger(text())
            case 'm': return new BigDecimal(text())
            case 'M': return map()
            case 'D': return LocalDate.ofEpochDay(data.getInt())
            case 'C': return LocalTime.ofNanoOfDay(data.getLong())
            case 'U': return Duration.ofSeconds(data.getLong(), data.getInt())
            case 'W': return datetime()
            case 'P': return packed()
            case 'S': return texts()
            case 'H': return holes()
            case 'Z': return tuples()
            case 'G': return bags()
        }
        throw new IllegalArgumentException('a value is malformed')
    }

    private byte[] sized() {
        int length = data.getInt()
        if (length < 0 || length > data.remaining()) throw new IllegalArgumentException('a value is cut short')
        byte[] bytes = new byte[length]
        data.get(bytes)
        bytes
    }

    private String text() { new String(sized(), StandardCharsets.UTF_8) }

    private List values() {
        List values = new ArrayList()
        for (int left = data.getInt(); left > 0; left--) values.add(value())
        values
    }

    private Map map() {
        Map map = new LinkedHashMap()
        for (int left = data.getInt(); left > 0; left--) map.put(value(), value())
        map
    }

    private Object datetime() {
        Instant at = Instant.ofEpochSecond(data.getLong(), data.getInt())
        ZoneId offset = ZoneOffset.ofTotalSeconds(data.getInt())
        String zone = text()
        if (zone.isEmpty()) return LocalDateTime.ofInstant(at, offset)
        try {
            // Where this Java's rules for the zone differ from the host's, the host's offset stands.
            ZonedDateTime named = at.atZone(ZoneId.of(zone))
            return named.getOffset().equals(offset) ? named : at.atZone(offset)
        } catch (DateTimeException ignored) {
            return at.atZone(offset)
        }
    }

    private List packed() {
        int kind = data.get()
        int count = data.getInt()
        List values = new ArrayList(count)
        for (int row = 0; row < count; row++) values.add(valueOf(kind))
        values
    }

    private List texts() {
        data.getInt()
        Arrays.asList((Object[]) text().split('\0', -1))
    }

    private List holes() {
        List holes = (List) value()
        List values = (List) value()
        for (Object hole : holes) values.set(((Integer) hole).intValue(), null)
        values
    }

    private List tuples() {
        List<List> columns = (List<List>) value()
        List rows = new ArrayList()
        for (int row = 0; row < columns.get(0).size(); row++) rows.add(new Tuple(rowOf(columns, row)))
        rows
    }

    private List bags() {
        List lengths = (List) value()
        List rows = (List) value()
        List bags = new ArrayList()
        int start = 0
        for (Object length : lengths) {
            int end = start + ((Integer) length).intValue()
            bags.add(new UdfBag(rows.subList(start, end)))
            start = end
        }
        bags
    }

    static Object[] rowOf(List<List> columns, int row) {
        Object[] fields = new Object[columns.size()]
        for (int field = 0; field < fields.length; field++) fields[field] = columns.get(field).get(row)
        fields
    }
}

/** The tags that are read once a row. */
interface UdfTag {
    int INT = 105, LONG = 113, FLOAT = 102, DOUBLE = 100, BOOLEAN = 63
}

/** A result that was written at once, among others that wait to be packed. */
@CompileStatic
class UdfEncoded {
    byte[] bytes
}

/** Writes values as the bytes of the worker protocol. */
@CompileStatic
class UdfWire {
    private static final int MAX_NESTING = 128
    private static final int MAX_MESSAGE = 1 << 30
    private ByteBuffer data = ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN)

    static Object decode(byte[] message) { new UdfReader(message).value() }

    static Object[] rowOf(List<List> columns, int row) { UdfReader.rowOf(columns, row) }

    static Object bag(List rows) { new UdfBag(rows) }

    byte[] bytes() { Arrays.copyOf(data.array(), data.position()) }

    /** Writes a tag, and makes room for this many bytes after it. */
    ByteBuffer tag(String tag, int after) { room(after).put((byte) tag.codePointAt(0)) }

    private ByteBuffer room(int room) {
        if (data.remaining() <= room) {
            if (room >= MAX_MESSAGE - data.position()) throw new OutOfMemoryError()
            int capacity = (int) Math.min(2L * data.position() + room + 1, (long) MAX_MESSAGE)
            data = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN).put(data.array(), 0, data.position())
        }
        data
    }

    UdfWire write(Object value, int depth = 0) {
        if (depth > MAX_NESTING) throw new IllegalArgumentException('it contains itself or nests too deeply')
        if (value == null) tag('N', 0)
        else if (value instanceof Number) number((Number) value)
        else if (value instanceof CharSequence || value instanceof Character) text('s', value.toString())
        else if (value instanceof Boolean) tag(((Boolean) value).booleanValue() ? 'T' : 'F', 0)
        else if (value instanceof byte[]) sized('b', (byte[]) value)
        else if (value instanceof UdfBag) sequence('{', ((UdfBag) value).rows, depth)
        else if (value instanceof Tuple) sequence('(', (List) value, depth)
        else if (value instanceof Object[]) sequence('(', Arrays.asList((Object[]) value), depth)
        else if (value instanceof Map) map((Map) value, depth)
        else if (value instanceof Collection) sequence('[', (Collection) value, depth)
        else if (value instanceof Iterator || value.getClass().isArray()) streamed(InvokerHelper.asIterator(value), depth)
        else if (isPigs(value)) write(fromPig(value), depth + 1)
        else moment(value)
        this
    }

    /** Pig's classes are known by name, since they are there only if the user's CLASSPATH has them. */
    static boolean isPigs(Object value) {
        value != null && (value.getClass().getName().startsWith('org.apache.pig.') || value.getClass().getName().equals('org.joda.time.DateTime'))
    }

    /** Groovy's own value for a tuple, a bag, bytes or a datetime of Pig's. */
    static Object fromPig(Object value) {
        String name = value.getClass().getSimpleName()
        if (name.equals('DataByteArray')) return InvokerHelper.invokeMethod(value, 'get', null)
        if (name.equals('DateTime')) return OffsetDateTime.parse(value.toString())
        if (!(value instanceof Iterable)) throw new IllegalArgumentException('no schema has that type')
        List items = new ArrayList()
        for (Object item : (Iterable) value) items.add(item)
        name.endsWith('Tuple') ? new Tuple(items.toArray()) : items
    }

    /** A result as it is now, since the script may refill it. */
    static Object snapshot(Object value) {
        if (value == null || value instanceof String || value instanceof Long || value instanceof Integer) return value
        if (value instanceof Double || value instanceof Boolean || value instanceof BigDecimal) return value
        if (value instanceof CharSequence) return value.toString()
        UdfEncoded encoded = new UdfEncoded()
        encoded.bytes = new UdfWire().result(value).bytes()
        encoded
    }

    /** Writes a list of snapshots. */
    UdfWire results(List values) {
        if (values.isEmpty() || !(longs(values) || texts(values))) {
            tag('[', 4).putInt(values.size())
            for (Object value : values) {
                if (value instanceof UdfEncoded) room(((UdfEncoded) value).bytes.length).put(((UdfEncoded) value).bytes)
                else result(value)
            }
        }
        this
    }

    /** A value that cannot be written is its own row's error, which the host words. */
    UdfWire result(Object value) {
        int start = data.position()
        try {
            write(value, 0)
        } catch (Exception error) {
            ((Buffer) data).position(start)
            text('x', 'of ' + value.getClass().toString() + ' (' + error.getMessage() + ')')
        }
        this
    }

    private boolean longs(List values) {
        for (Object value : values) if (!(value instanceof Long || value instanceof Integer)) return false
        tag('P', 5 + 8 * values.size()).put((byte) UdfTag.LONG).putInt(values.size())
        for (Object value : values) data.putLong(((Number) value).longValue())
        true
    }

    private boolean texts(List values) {
        StringBuilder joined = new StringBuilder()
        for (Object value : values) {
            if (!(value instanceof CharSequence) || value.toString().indexOf(0) >= 0) return false
            joined.append(value.toString()).append('\0')
        }
        byte[] bytes = utf8(joined.toString())
        if (bytes == null) return false
        tag('S', 8 + bytes.length).putInt(values.size()).putInt(bytes.length - 1).put(bytes, 0, bytes.length - 1)
        true
    }

    /** Null if the text has half a surrogate pair, which Java would silently write as a question mark. */
    private static byte[] utf8(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8)
        new String(bytes, StandardCharsets.UTF_8).equals(text) ? bytes : null
    }

    private void sized(String kind, byte[] bytes) { tag(kind, 4 + bytes.length).putInt(bytes.length).put(bytes) }

    private void text(String kind, String text) {
        byte[] bytes = utf8(text)
        if (bytes == null) throw new IllegalArgumentException('it has half of a surrogate pair')
        sized(kind, bytes)
    }

    private void number(Number value) {
        if (value instanceof Long) tag('q', 8).putLong(value.longValue())
        else if (value instanceof Integer || value instanceof Short || value instanceof Byte) tag('i', 4).putInt(value.intValue())
        else if (value instanceof Double) tag('d', 8).putDouble(value.doubleValue())
        else if (value instanceof Float) tag('f', 4).putFloat(value.floatValue())
        else if (value instanceof BigDecimal) text('m', ((BigDecimal) value).toPlainString())
        else text(value instanceof BigInteger ? 'n' : 'm', value.toString())
    }

    private void sequence(String kind, Collection items, int depth) {
        tag(kind, 4).putInt(items.size())
        for (Object item : items) write(item, depth + 1)
    }

    /** Each item may be refilled for the next, and they may never end. */
    private void streamed(Iterator items, int depth) {
        int start = tag('[', 4).putInt(0).position()
        int count = 0
        for (; items.hasNext(); count++) write(items.next(), depth + 1)
        data.putInt(start - 4, count)
    }

    private void map(Map<Object, Object> entries, int depth) {
        tag('M', 4).putInt(entries.size())
        for (Map.Entry<Object, Object> entry : entries.entrySet()) write(entry.getKey(), depth + 1).write(entry.getValue(), depth + 1)
    }

    private void moment(Object value) {
        if (value instanceof LocalDate) tag('D', 4).putInt(Math.toIntExact(((LocalDate) value).toEpochDay()))
        else if (value instanceof LocalTime) tag('C', 8).putLong(((LocalTime) value).toNanoOfDay())
        else if (value instanceof Duration) tag('U', 12).putLong(((Duration) value).getSeconds()).putInt(((Duration) value).getNano())
        else if (value instanceof LocalDateTime) datetime(((LocalDateTime) value).atZone(ZoneOffset.UTC), '')
        else if (value instanceof ZonedDateTime) datetime((ZonedDateTime) value, ((ZonedDateTime) value).getZone().getId())
        else if (value instanceof OffsetDateTime) moment(((OffsetDateTime) value).toZonedDateTime())
        else if (value instanceof Instant) moment(((Instant) value).atZone(ZoneOffset.UTC))
        else if (value instanceof Date) moment(((Date) value).toInstant())
        else throw new IllegalArgumentException('no schema has that type')
    }

    private void datetime(ZonedDateTime at, String zone) {
        byte[] name = utf8(zone)
        tag('W', 20 + name.length).putLong(at.toEpochSecond()).putInt(at.getNano()).putInt(at.getOffset().getTotalSeconds())
        data.putInt(name.length).put(name)
    }
}
