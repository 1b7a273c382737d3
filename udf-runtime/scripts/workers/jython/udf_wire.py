# mypy: ignore-errors
"""Values to and from the bytes of the worker protocol, in the forms that Pig gives to Jython and takes from it."""

import struct
from array import array
from itertools import islice
from types import NoneType

import jarray
from java.lang import CharSequence, Double, Float, Iterable, Number, String
from java.math import BigDecimal, BigInteger
from java.nio import ByteBuffer, ByteOrder
from java.util import Map

MAX_NESTING = 128
MAX_MESSAGE = 1 << 30
# The code of Jython's array for each kind of packed number, and Java's view of them.
PACKED = {
    "i": ("i", "asIntBuffer"),
    "q": ("l", "asLongBuffer"),
    "f": ("f", "asFloatBuffer"),
    "d": ("d", "asDoubleBuffer"),
}
INTEGERS, TEXTS = frozenset([int, long]), frozenset([str, unicode])
IMMUTABLE = INTEGERS | TEXTS | frozenset([float, bool, NoneType])


def moments():
    """Loaded late, since `decimal` and `datetime` take long to import."""
    import udf_moments

    return udf_moments


class Reader(object):
    """Reads one message."""

    def __init__(self, message):
        self.message = message
        self.data = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN)

    def value(self):
        return READERS[chr(self.data.get())](self)

    def skip(self, length):
        start = self.data.position()
        self.data.position(start + length)
        return start

    def bytes(self):
        data = jarray.zeros(self.data.getInt(), "b")
        self.data.get(data)
        return data

    def string(self):
        length = self.data.getInt()
        return String(self.message, self.skip(length), length, "UTF-8")

    def text(self):
        return self.string().toString()

    def values(self):
        return [self.value() for _ in xrange(self.data.getInt())]

    def packed(self):
        kind = chr(self.data.get())
        if kind == "?":
            return map(bool, self.bytes())
        code, view = PACKED[kind]
        numbers = jarray.zeros(self.data.getInt(), code)
        getattr(self.data, view)().get(numbers)
        self.skip(len(numbers) * struct.calcsize("<" + kind))
        return numbers.tolist()

    def texts(self):
        self.data.getInt()
        return self.string().split("\0", -1).tolist()

    def holes(self):
        holes, values = self.value(), self.value()
        for hole in holes:
            values[hole] = None
        return values

    def bags(self):
        lengths, rows = self.value(), iter(self.value())
        return [list(islice(rows, length)) for length in lengths]


READERS = {
    "N": lambda _: None,
    "T": lambda _: True,
    "F": lambda _: False,
    "i": lambda reader: reader.data.getInt(),
    "q": lambda reader: reader.data.getLong(),
    "f": lambda reader: reader.data.getFloat(),
    "d": lambda reader: reader.data.getDouble(),
    "n": lambda reader: long(reader.text()),
    "m": lambda reader: moments().decimal(reader.text()),
    "s": Reader.text,
    "b": Reader.bytes,
    "D": lambda reader: moments().read_date(reader.data),
    "C": lambda reader: moments().read_time(reader.data),
    "W": lambda reader: moments().read_datetime(reader.data, reader.text),
    "U": lambda reader: moments().read_duration(reader.data),
    "(": lambda reader: tuple(reader.values()),
    "{": Reader.values,
    "[": Reader.values,
    "M": lambda reader: dict([(reader.value(), reader.value()) for _ in xrange(reader.data.getInt())]),
    "P": Reader.packed,
    "S": Reader.texts,
    "H": Reader.holes,
    "Z": lambda reader: zip(*reader.value()),
    "G": Reader.bags,
}


def require_room(length):
    if length > MAX_MESSAGE:
        raise MemoryError


def sized(tag, data):
    require_room(len(data))
    return tag + struct.pack("<I", len(data)) + data


def sequence(tag, encoded):
    return tag + struct.pack("<I", len(encoded)) + "".join(encoded)


def utf8(text):
    """As in Pig, each byte of a `str` is one character."""
    return String(text).getBytes("UTF-8").tostring()


def streamed(tag, values, depth):
    """Values that may each be refilled, and that may never end."""
    encoded, length = [], 0
    for value in values:
        encoded.append(encode(value, depth + 1))
        length += len(encoded[-1])
        require_room(length)
    return sequence(tag, encoded)


def encode(value, depth=0):
    if value is None:
        return "N"
    if isinstance(value, basestring):
        return sized("s", utf8(value))
    if isinstance(value, bool):
        return "T" if value else "F"
    if isinstance(value, (int, long)):
        return "q" + struct.pack("<q", value) if -(2**63) <= value < 2**63 else sized("n", "%d" % value)
    if isinstance(value, float):
        return "d" + struct.pack("<q", Double.doubleToRawLongBits(value))
    if depth > MAX_NESTING:
        raise ValueError("it contains itself or nests too deeply")
    if isinstance(value, tuple):
        names = getattr(value, "_fields", None)
        return (sized("L", utf8("\0".join(names))) if names else "") + streamed("(", value, depth)
    if isinstance(value, list):
        return streamed("[", value, depth)
    if isinstance(value, (dict, Map)):
        return sequence("M", [encode(key, depth + 1) + encode(value[key], depth + 1) for key in value])
    if isinstance(value, bytearray):
        return sized("b", str(value))
    if isinstance(value, array) and value.typecode == "b":
        return sized("b", value.tostring())
    return encode_other(value, depth)


def encode_other(value, depth):
    """What Pig would refuse, but has a plain meaning."""
    kind = value.__class__.__name__
    if isinstance(value, CharSequence):
        return encode(value.toString())
    if isinstance(value, BigDecimal):
        return sized("m", str(value.toPlainString()))
    if isinstance(value, (Double, Float)):
        return encode(value.doubleValue())
    if isinstance(value, Number):
        return sized("n", str(value)) if isinstance(value, BigInteger) else encode(value.longValue())
    if kind == "DataByteArray":
        return encode(value.get())
    if isinstance(value, Iterable) and kind.endswith("Tuple"):
        return streamed("(", value, depth)
    if isinstance(value, (Iterable, set, frozenset, xrange, array)) or hasattr(value, "next") or kind == "deque":
        return streamed("[", value, depth)
    return moments().encode(value) or sized("x", utf8(repr(value)))


def encode_result(value):
    """A value that cannot be written is its own row's error, which the host words."""
    try:
        return encode(value)
    except MemoryError:
        raise
    except Exception as error:
        return sized("x", utf8("of type %s (%r)" % (type(value).__name__, error)))


class Encoded(object):
    """A result that was written at once, among others that wait to be packed."""

    def __init__(self, value):
        self.data = encode_result(value)


def snapshot(value):
    """A result as it is now, since the script may refill it."""
    return value if type(value) in IMMUTABLE else Encoded(value)


def pack_numbers(kind, values):
    code, view = PACKED[kind]
    data = ByteBuffer.allocate(8 * len(values)).order(ByteOrder.LITTLE_ENDIAN)
    getattr(data, view)().put(array(code, values))
    return "P" + kind + struct.pack("<I", len(values)) + data.array().tostring()


def pack(values, kinds, output):
    """A faster form of the list, if it has one."""
    if kinds <= INTEGERS and -(2**63) <= min(values) and max(values) < 2**63:
        return pack_numbers("q", values)
    if kinds == {float}:
        return pack_numbers("d", values)
    if kinds <= TEXTS and output in ("chararray", "bytearray"):
        joined = utf8(String.join("\0", array(String, values)))
        if joined.count("\0") == len(values) - 1:
            return sized("S" + struct.pack("<I", len(values)), joined)
    return None


def encode_column(values, output):
    """`values` are snapshots, and `output` is the type that the host wants."""
    kinds = set(map(type, values))
    if len(values) > 1 and kinds != {NoneType}:
        holes = [row for row, value in enumerate(values) if value is None] if NoneType in kinds else []
        filler = next(value for value in values if value is not None)
        filled = [filler if value is None else value for value in values] if holes else values
        packed = pack(filled, kinds - {NoneType}, output)
        if packed:
            return "H" + pack_numbers("q", holes) + packed if holes else packed
    return sequence("[", [value.data if type(value) is Encoded else encode_result(value) for value in values])
