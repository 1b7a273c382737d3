"""Every case, under the row of docs/hosts/support.md that it stands for. The functions are those of tests/library."""

import functools
import json
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
from udf_hosts.query import Call, Column, Grouped, Lateral, PerRow, Query, Standalone, Windowed

from .answer import Fails, Gives, Varies


@dataclass(frozen=True)
class Case:
    feature: str
    query: Query
    answer: Gives | Fails | Varies


CASES = {}
a, b = Column("a"), Column("b")


def feature(title):
    def case(name, source, calls, answer, shape=None):
        assert name not in CASES
        calls = calls if isinstance(calls, tuple) else (calls,)
        CASES[name] = Case(title, Query(source, calls, shape or PerRow()), answer)

    return case


def table(**columns):
    rows = len(next(iter(columns.values())))
    return pa.table({"id": pa.array(range(rows), pa.int64()), **columns})


def of(arrow):
    return lambda *values: pa.array(values, arrow)


longs, doubles, texts, truths = of(pa.int64()), of(pa.float64()), of(pa.string()), of(pa.bool_())
bags = of(pa.list_(pa.int64()))


def decimals(precision, scale, *values):
    return pa.array([value and Decimal(value) for value in values], pa.decimal128(precision, scale))


def numbers(count):
    return table(a=longs(*range(count)))


def maps_to(case, name, function, arrow, *pairs):
    """A function from a type to itself, on each pair and on a null."""
    given, wanted = (pa.array([*side, None], arrow) for side in zip(*pairs, strict=True))
    case(name, table(a=given), Call(function, a), Gives(wanted))


ONE, THREE, MANY = numbers(1), numbers(3), numbers(5000)

case = feature("`boolean`, signed integers, `float`, `double`")
maps_to(case, "boolean", "negate", pa.bool_(), (True, False), (False, True))
for name, bits in {"tinyint": 8, "smallint": 16, "int": 32, "long": 64}.items():
    edge = 2 ** (bits - 1)
    maps_to(case, name, f"next_{name}", pa.type_for_alias(f"int{bits}"), (-edge, 1 - edge), (edge - 2, edge - 1))
maps_to(case, "float", "half_float", pa.float32(), (1.5, 0.75), (-3.0, -1.5))
maps_to(case, "double", "half_double", pa.float64(), (0.1, 0.05), (1e308, 5e307), (float("-inf"), float("-inf")))

case = feature("unsigned integers")
for name, bits in {"utinyint": 8, "usmallint": 16, "uint": 32, "ulong": 64}.items():
    maps_to(case, name, f"next_{name}", pa.type_for_alias(f"uint{bits}"), (0, 1), (2**bits - 2, 2**bits - 1))

case = feature("`biginteger`, `bigdecimal`")
maps_to(case, "biginteger", "next_biginteger", pa.decimal128(38, 0), (10**30, 10**30 + 1), (-(10**37), 1 - 10**37))
maps_to(case, "decimal-wide", "same_decimal", pa.decimal128(38, 0), (10**25, 10**25))
maps_to(case, "decimal-narrow", "same_decimal", pa.decimal128(4, 2), (Decimal("-0.50"), Decimal("-0.50")))
amounts = table(a=decimals(5, 2, "123.45", None), b=decimals(4, 3, "1.005", "1.000"))
case("decimal-sum", amounts, Call("decimal_sum", a, b), Gives(decimals(38, 3, "124.455", None)))
huge = table(a=decimals(38, 1, "9" * 37 + ".9"))
case("decimal-overflow", huge, Call("decimal_sum", a, a), Fails("decimal_sum", "overflow"))

case = feature("`chararray`, `bytearray`")
lengths = [(text, text.upper()) for text in ("", "twelve bytes", "thirteen byte", "straße 'é' 😀", "a\0b")]
maps_to(case, "text", "upper", pa.string(), *lengths)
maps_to(case, "text-large", "upper", pa.large_string(), *lengths)
maps_to(case, "bytes", "reverse_bytes", pa.binary(), (b"", b""), (b"\0\xff" + b"x" * 12, b"x" * 12 + b"\xff\0"))
coded = pa.DictionaryArray.from_arrays(pa.array([1, None, None, 0], pa.int32()), ["p", "q"])
case("text-dictionary", table(a=coded), Call("upper", a), Gives(texts("Q", None, None, "P")))
lines = texts(*(f"{n} is a row's own text"[: 6 + n % 20] for n in range(100_000)))
borrowers = (Call("same_text", a), Call("same_text", Call("same_text", a)))
case("text-borrowed", table(a=lines), borrowers, Gives(lines, lines))

case = feature("`date`, `datetime`")
maps_to(
    case,
    "date",
    "next_date",
    pa.date32(),
    (date(2024, 2, 28), date(2024, 2, 29)),
    (date(1969, 12, 31), date(1970, 1, 1)),
)
month_ends = (date(2024, 2, 29), date(1969, 12, 31), date(1600, 3, 31), date(9999, 12, 31)) * 40
maps_to(case, "date-as-days", "first_of_month", pa.date32(), *((end, end.replace(day=1)) for end in month_ends))
moment = datetime(1969, 12, 31, 1, 2, 3, 456789)
maps_to(case, "datetime", "day_later", pa.timestamp("us"), (moment, moment + timedelta(days=1)))
evening = datetime(2025, 6, 1, 20, tzinfo=UTC)
maps_to(case, "datetime-utc", "day_later", pa.timestamp("us", "UTC"), (evening, evening + timedelta(days=1)))

case = feature("a column's own time zone")
midnight = datetime(2025, 6, 1, 18, 30, tzinfo=UTC)
maps_to(case, "datetime-zone", "start_of_day", pa.timestamp("us", "Asia/Kolkata"), (evening, midnight))

case = feature("`time`")
maps_to(
    case, "time", "hour_later", pa.time64("us"), (time(1, 2, 3, 456789), time(2, 2, 3, 456789)), (time(23), time(0))
)

case = feature("`duration`")
spans = (timedelta(days=2, microseconds=1), timedelta(seconds=-1.25))
maps_to(case, "duration", "twice_as_long", pa.duration("us"), *((span, span * 2) for span in spans))

case = feature("tuples and bags")
place = pa.struct({"lat": pa.float64(), "Lon": pa.float64()})
maps_to(case, "tuple", "antipode", place, ({"lat": 51.5, "Lon": 10.0}, {"lat": -51.5, "Lon": -170.0}))
case("bag-in", table(a=bags([1, None, 2], [], None)), Call("bag_sum", a), Gives(longs(3, 0, None)))
case("bag-out", table(a=longs(2, 0, None)), Call("up_to", a), Gives(bags([1, 2], [], None)))
case("bag-sliced", table(a=bags([7, 8], [1], [2, 3, 4])[1:]), Call("bag_sum", a), Gives(longs(1, 9)))
elements = pa.array([[1, 2], [3]], pa.list_(pa.field("element", pa.int32(), nullable=False)))
case("bag-widened", table(a=elements), Call("bag_sum", a), Gives(longs(3, 3)))
series = pa.list_(pa.struct({"label": pa.string(), "points": pa.list_(pa.int64())}))
forwards = [{"label": 'a "long" first label', "points": [1, 2]}, {"label": "b", "points": []}]
backwards = [forwards[1], {**forwards[0], "points": [2, 1]}]
maps_to(case, "bag-nested", "reverse_series", series, (forwards, backwards), ([], []))
maps_to(case, "bag-of-any", "reverse_bag", pa.list_(pa.string()), (["a", None, "b"], ["b", None, "a"]))

case = feature("maps")
maps = of(pa.map_(pa.string(), pa.int64()))
entries = table(a=maps([("j", 1), ("k", 2)], [("k", None)], [], None))
case("map-in", entries, Call("look_up", a, "k"), Gives(longs(2, None, None, None)))
case("map-out", table(a=texts("b a b", "", None)), Call("word_counts", a), Gives(maps([("a", 1), ("b", 2)], [], None)))

case = feature("nulls")
case("null-junk", table(a=longs(6, 1), b=longs(3, None)), Call("divide", a, b), Gives(longs(2, None)))
case("null-received", table(a=longs(4, None)), Call("negative_or_zero", a), Gives(longs(-4, 0)))
case("null-untyped", THREE, Call("add", a, None), Gives(longs(None, None, None)))
case("null-untyped-received", THREE, Call("negative_or_zero", None), Gives(longs(0, 0, 0)))

case = feature("overloads, widening and `any`")
mixed = table(a=longs(3), b=doubles(1.5), c=texts("x"), d=pa.array([b"x"]), e=pa.array([1], pa.int16()))
chosen = map(texts, ("long", "double", "chararray", "bytearray", "long"))
case("overload-by-type", mixed, tuple(Call("which", Column(name)) for name in "abcde"), Gives(*chosen))
case("overload-generic", mixed, (Call("square", a), Call("square", b)), Gives(longs(9), doubles(2.25)))
case("overload-widened", mixed, Call("half_double", a), Gives(doubles(1.5)))
case("overload-parsed", table(a=pa.array([b"41", None])), Call("next_long", a), Gives(longs(42, None)))
case("overload-none", mixed, Call("square", Column("c")), Fails("fits no overload", "square(long)", "square(double)"))
case("overload-count", mixed, Call("add", a), Fails("fits no overload", "add(long, long)"))
case("overload-ambiguous", mixed, Call("tie", a, a), Fails("ambiguous", "tie(long, double)", "tie(double, long)"))
pairs = table(a=longs(1, 5), b=longs(2, 4), c=texts("x", "b"), d=texts("y", "a"))
greater = (Call("greater", a, b), Call("greater", Column("c"), Column("d")))
case("any", pairs, greater, Gives(longs(2, 5), texts("y", "b")))

case = feature("no arguments, and variadic tails")
for count in (0, 1, 5000):
    case(f"no-arguments-{count}", numbers(count), Call("seven"), Gives(longs(*[7] * count)))
case("variadic-twenty", ONE, Call("sum_all", *range(1, 21)), Gives(longs(210)))
case("variadic-nulls", table(a=texts("x", None)), Call("joined", "-", a, "z"), Gives(texts("x-z", "z")))
anything = (Call("count_arguments", a, b, "x", None), Call("count_arguments"))
case("variadic-anything", mixed, anything, Gives(longs(4), longs(0)))

case = feature("`volatile`")
case("volatile", MANY, Call("counter"), Varies(5000, 5000))
case("volatile-constant", MANY, Call("counter", 1), Varies(5000, 5000))

case = feature("constant arguments")
mixes = (Call("add", a, 10), Call("add", 10, a), Call("add", 1, 2), Call("add", a, a))
case("constant-mixes", THREE, mixes, Gives(longs(10, 11, 12), longs(10, 11, 12), longs(3, 3, 3), longs(0, 2, 4)))
words = table(a=texts("#one", "it's", None), b=texts("#", "x", "y"))
case("constant-narrowed", words, Call("first_characters", a, 2), Gives(texts("#o", "it", None)))
case("constant-date", ONE, Call("next_date", "2024-12-31"), Gives(pa.array([date(2025, 1, 1)])))
spelled = (Call("which_small", 1), Call("which_time", "2024-12-31"), Call("which_time", "2024-12-31 10:00:00"))
case("constant-chooses", ONE, spelled, Gives(texts("int"), texts("date"), texts("datetime")))
prefixes = (Call("has_prefix", a, "#"), Call("has_prefix", a, "it'"))
case("constant-two", words, prefixes, Gives(truths(True, False, None), truths(False, True, None)))
case("constant-supplied", words, Call("is_comment", a), Gives(truths(True, False, None)))
case("constant-optional", THREE, (Call("scaled", a), Call("scaled", a, 2)), Gives(longs(0, 10, 20), longs(0, 2, 4)))
case("constant-rejected", words, Call("has_prefix", a, ""), Fails("has_prefix", "the prefix is empty"))
by_row = Gives(truths(True, False, None))
case("constant-from-column", words, Call("has_prefix", a, b), Fails("must be a constant", lenient=by_row))
case("constant-prepared-once", numbers(100_000), Call("preparation", a, "x"), Varies(1, 16))

case = feature("an output type that depends on a constant")
places = table(a=decimals(5, 4, "1.2345"), b=pa.array([2], pa.int32()))
rounded = Gives(decimals(38, 2, "1.23"))
case("type-from-constant", places, Call("round_to", a, 2), rounded)
case("type-from-column", places, Call("round_to", a, b), Fails("must be a constant", lenient=rounded))

case = feature("row errors and `try_`")
digits = table(a=texts("4", "x", "6"))
case("row-error", digits, Call("parse_long", a), Fails("parse_long('x')", "invalid digit"))
case("try", digits, Call("try_parse_long", a), Gives(longs(4, None, 6)))
case("try-writer", table(a=texts("1", "23x", "4")), Call("try_double_digits", a), Gives(texts("11", None, "44")))
case("try-keeps-panics", table(a=longs(0)), Call("try_divide", 1, a), Fails("divide(1, 0) panicked"))
case("try-keeps-rejections", words, Call("try_has_prefix", a, ""), Fails("the prefix is empty"))

case = feature("a panic fails one query")
for where in ("new", "eval", "display"):
    case(f"panic-{where}", THREE, Call("panic_in", a, where), Fails("panic_in", f"boom in {where}"))
case("panic-nul", THREE, Call("panic_in", a, "nul"), Fails("panic_in", "after a nul"))
case("panic-drop", THREE, Call("panic_in", a, "drop"), Gives(longs(0, 1, 2)))
case("panic-update", table(a=longs(1)), Call("panic_at", a), Fails("panic_at", "boom in update"), Grouped())
case("panic-finish", table(a=longs(3)), Call("panic_at", a), Fails("panic_at", "boom in finish"), Grouped())
case("panic-next", THREE, Call("panic_after", a), Fails("panic_after", "boom in next"), Lateral(("n",)))
twos = table(a=longs(*[2] * 200))
unmerged = Gives(twos["a"])
case("panic-merge", twos, Call("panic_at", a), Fails("boom in merge", lenient=unmerged), Windowed(-100, 0))

case = feature("aggregates")
groups = table(
    g=texts("x", "y", "x", "z", "x", "y"),
    a=longs(1, None, 2, None, 2, 10),
    b=doubles(1, 1, 1, 1, 2, 4),
    keep=truths(True, True, False, True, None, True),
)
BY_G, XYZ = Grouped("g"), ["x", "y", "z"]
count_and_sum = (Call("count", a), Call("sum", a))
case("aggregate", groups, (*count_and_sum, Call("mean", a)), Gives(longs(4), longs(15), doubles(3.75)), Grouped())
case("aggregate-grouped", groups, count_and_sum, Gives(longs(3, 1, 0), longs(5, 10, None), keys=XYZ), BY_G)
case("aggregate-no-rows", numbers(0), count_and_sum, Gives(longs(0), longs(None)), Grouped())
case("aggregate-only-nulls", table(a=longs(None, None)), count_and_sum, Gives(longs(0), longs(None)), Grouped())
case("aggregate-receives-nulls", groups, Call("count_nulls", a), Gives(longs(0, 1, 1), keys=XYZ), BY_G)
case("aggregate-reset", groups, Call("product", a), Gives(longs(4, 10, 1), keys=XYZ), BY_G)
greatest = Gives(longs(2, 10, None), doubles(2, 4, 1), keys=XYZ)
case("aggregate-overloads", groups, (Call("max", a), Call("max", b)), greatest, BY_G)
case("aggregate-two-arguments", groups, Call("weighted_mean", a, b), Gives(doubles(1.75, 10, None), keys=XYZ), BY_G)
case("aggregate-bag-state", groups, Call("median", a), Gives(doubles(2, 10, None), keys=XYZ), BY_G)
case("aggregate-saved-state", groups, Call("alphabet", Column("g")), Gives(texts("xyz")), Grouped())
money = table(a=decimals(3, 2, None, "9.99", "9.02"))
case("aggregate-decimal", money, Call("decimal_total", a), Gives(decimals(38, 2, "19.01")), Grouped())
case("aggregate-error", table(a=longs(2**62, 2**62)), Call("sum", a), Fails("sum", "overflow"), Grouped())
case("aggregate-no-overload", groups, Call("max", Column("g")), Fails("fits no overload", "max(double)"), Grouped())
spread = table(g=longs(*(n % 5000 for n in range(50_000))), a=longs(*range(50_000)))
means = Gives(doubles(*range(22_500, 27_500)), keys=range(5000))
case("aggregate-many-groups", spread, Call("mean", a), means, BY_G)

case = feature("aggregates with constant arguments")
tops = Gives(bags([2], [10], []), bags([2, 2, 1], [10], []), keys=XYZ)
case("aggregate-constant", groups, (Call("top", a, 1), Call("top", a, 3)), tops, BY_G)
case("aggregate-constant-rejected", groups, Call("top", a, -1), Fails("top", "the count is negative"), Grouped())
case("aggregate-constant-no-rows", numbers(0), Call("top", a, 2), Gives(bags([])), Grouped())

case = feature("`DISTINCT`")
case(
    "distinct", groups, count_and_sum, Gives(longs(2, 1, 0), longs(3, 10, None), keys=XYZ), Grouped("g", distinct=True)
)
both = Call("weighted_mean", a, b)
twice = table(a=longs(1, 1, 4), b=doubles(1, 1, 2))
case("distinct-two-arguments", twice, both, Gives(doubles(3)), Grouped(distinct=True))

case = feature("`FILTER`")
case("filter", groups, count_and_sum, Gives(longs(1, 1, 0), longs(1, 10, None), keys=XYZ), Grouped("g", filter="keep"))
case("filter-is-not-null", groups, Call("count_nulls", a), Gives(longs(2)), Grouped(filter="keep"))

case = feature("windows over a whole partition")
case("window-whole", groups, Call("sum", a), Gives(longs(*[15] * 6)), Windowed(None, None))
case("window-partition", groups, Call("max", a), Gives(longs(2, 10, 2, None, 2, 10)), Windowed(None, None, "g"))

case = feature("running and sliding windows")
gaps = table(a=longs(5, 1, None, None, 3))
case("window-running", table(a=longs(4, 10, 1, 7)), Call("median", a), Gives(doubles(4, 7, 4, 5.5)), Windowed(None, 0))
case("window-by-merge", gaps, Call("max", a), Gives(longs(5, 5, 1, None, 3)), Windowed(-1, 0))
case("window-by-retract", gaps, Call("sum", a), Gives(longs(5, 6, 1, None, 3)), Windowed(-1, 0))
case("window-partitioned", groups, Call("max", a), Gives(longs(1, None, 2, None, 2, 10)), Windowed(-1, 0, "g"))
case("window-centred", gaps, Call("max", a), Gives(longs(5, 5, 1, 3, 3)), Windowed(-1, 1))
case("window-shrinking", gaps, Call("max", a), Gives(longs(5, 3, 3, 3, 3)), Windowed(0, None))
case(
    "window-empty-frame", gaps, count_and_sum, Gives(longs(0, 1, 2, 1, 0), longs(None, 5, 6, 1, None)), Windowed(-2, -1)
)
case("window-constant", gaps, Call("top", a, 1), Gives(bags([5], [5], [1], [], [3])), Windowed(-1, 0))
peers = table(a=longs(9, 1, 2, 3), b=longs(1, 1, 2, 5))
case("window-range", peers, Call("max", a), Gives(longs(9, 9, 9, 3)), Windowed(-1, 0, order="b", unit="RANGE"))

case = feature("table functions on constants")
WORD, N = ("word",), ("n",)
case("table", ONE, Call("words", "a b"), Gives(texts("a", "b")), Standalone(WORD))
case("table-overload", ONE, Call("count_to", 3, 4), Gives(longs(3, 4)), Standalone(N))
case("table-no-overload", ONE, Call("count_to", "x"), Fails("fits no overload", "count_to(long, long)"), Standalone(N))

case = feature("a `LIMIT` stops a table function")
case("table-limit", ONE, Call("panic_after", 1_000_000), Gives(longs(1, 2, 3)), Standalone(N, limit=3))

case = feature("table functions on a column")
sentences = table(a=texts("a b", "", None, "c"))
abc = texts("a", "b", "c")
case("lateral", sentences, Call("words", a), Gives(abc, keys=[0, 0, 3]), Lateral(WORD))
numbered = Gives(longs(1, 2, 1), abc, keys=[0, 0, 3])
case("lateral-columns", sentences, Call("numbered_words", a), numbered, Lateral(("place", "word")))
case(
    "lateral-long",
    table(a=longs(5000)),
    Call("count_to", a),
    Gives(longs(*range(1, 5001)), keys=[0] * 5000),
    Lateral(N),
)
parts = Gives(texts("p", "q"), keys=[0, 0])
case("lateral-constant", table(a=texts("p,q")), Call("pieces", a, ","), parts, Lateral(("piece",)))
case("lateral-error", digits, Call("parse_each", a), Fails("parse_each('x')", "invalid digit"), Lateral(N))

case = feature("embedded scripts")
case("script-hints", words, Call("shout", a), Gives(texts("#ONE!", "IT'S!", None)))
case("script-schema", words, Call("length_or_zero", a), Gives(longs(4, 4, 0)))
case("script-error", table(a=longs(4, 0)), Call("inverse", a), Fails("inverse", "ZeroDivisionError"))
case("script-try", table(a=longs(4, 0)), Call("try_inverse", a), Gives(doubles(0.25, None)))
case("script-aggregate", groups, Call("squares", a), Gives(doubles(9, 100, 0), keys=XYZ), BY_G)
letters = Gives(texts("a", "b"), keys=[0, 0])
case("script-table", table(a=texts("ab", None)), Call("letters", a), letters, Lateral(("letter",)))


def trail(digits):
    return functools.reduce(lambda number, digit: (number * 10 + digit) % 1_000_003, digits, 0)


def trails(*arguments, suffix=""):
    """Without `merge`, with it, and in Python."""
    return tuple(Call(name + suffix, *arguments) for name in ("trail", "merged_trail", "script_trail"))


def each_trail(*values, keys=None):
    return Gives(*[longs(*values)] * 3, keys=keys)


events = table(a=longs(1, 2, 3, None, 5, 6), b=longs(30, None, 10, 5, 20, 40), g=texts(*"xxxxyy"))
XY = ["x", "y"]
scrambled = [(n * 7919) % 5000 for n in range(5000)]
long_events = table(a=longs(*(key % 10 for key in scrambled)), b=longs(*scrambled))

case = feature("ordered aggregates, with an order in the call")
case("ordered", events, trails(a), each_trail(312, 56, keys=XY), Grouped("g", order=("b NULLS LAST",)))
case("ordered-falling", events, trails(a), each_trail(26153), Grouped(order=("b DESC NULLS FIRST",)))
case("ordered-two-keys", events, trails(a), each_trail(56231), Grouped(order=("g DESC", "b NULLS FIRST")))
case("ordered-long", long_events, trails(a), each_trail(trail(n % 10 for n in range(5000))), Grouped(order=("b",)))
case("ordered-error", table(a=longs(1, -7)), Call("trail", a), Fails("no digit", "-7"), Grouped(order=("id",)))

case = feature("an ordered aggregate with no order is refused")
case("unordered", events, Call("trail", a), Fails("gives no order", "trail_by", lenient=Gives(longs(12356))), Grouped())
whole = Fails("gives no order", lenient=Gives(longs(*[12356] * 6)))
case("unordered-window", events, Call("trail", a), whole, Windowed(None, None))

case = feature("ordered aggregates over a window")
case("window-ordered-running", events, trails(a), each_trail(1, 12, 123, 123, 5, 56), Windowed(None, 0, "g"))
case("window-ordered-sliding", events, trails(a), each_trail(1, 12, 23, 3, 5, 56), Windowed(-1, 0))
case("window-ordered-shrinking", events, trails(a), each_trail(12356, 2356, 356, 56, 56, 6), Windowed(0, None))

case = feature("`_by`")
case("by", events, trails(b, a, suffix="_by"), each_trail(312, 56, keys=XY), BY_G)
ties = table(a=longs(4, 9, 3, 1, 8, 2), b=texts(None, "b", "b", None, "a", "b"))
case("by-ties-and-nulls", ties, trails(b, a, suffix="_by"), each_trail(823914), Grouped())
case("by-long", long_events, trails(b, a, suffix="_by"), each_trail(trail(n % 10 for n in range(5000))), Grouped())
case("by-no-rows", events.slice(0, 0), Call("merged_trail_by", b, a), Gives(longs(0)), Grouped())

case = feature("stored states")
FROZEN = {
    name: bytes.fromhex(text)
    for name, text in json.loads((Path(__file__).parents[2] / "frozen" / "stored-states-1.json").read_text()).items()
}
blobs = of(pa.binary())


def stored(*names):
    return table(a=blobs(*(FROZEN.get(name, name) for name in names)))


first_three, merge = table(a=longs(1, 2, 12)), Call("residues_merge", a)
both_ways = (Call("residues_state", a), Call("residues_state", a, 10))
case("state", first_three, both_ways, Gives(*[blobs(FROZEN["residues 1 2"])] * 2), Grouped())
case("state-merge", stored("residues 1 2", None, "residues 2 3"), merge, Gives(longs(3)), Grouped())
again = Gives(blobs(FROZEN["residues 1 2"]))
case("state-merge-state", stored("residues 1 2", "residues 1 2"), Call("residues_merge_state", a), again, Grouped())
case("state-typed", stored("least 2.5"), Call("least_merge", a, "double"), Gives(doubles(2.5)), Grouped())
days = stored("trail 3 4", "trail 1 2").append_column("b", longs(2, 1))
case("state-ordered", days, Call("merged_trail_merge_by", b, a), Gives(longs(1234)), Grouped())
case("state-cut-short", stored(FROZEN["residues 1 2"][:-5]), merge, Fails("cut short"), Grouped())
case("state-of-another", stored("least 2.5"), merge, Fails("is of suite.least, not of suite.residues"), Grouped())
case("state-other-constants", stored("residues 1 2", "residues 1 of 7"), merge, Fails("other constants"), Grouped())
mixed = stored("least 2.5", "least 3")
case("state-other-types", mixed, Call("least_merge_state", a), Fails("other types"), Grouped())
case("state-untyped", stored("least 3"), Call("least_merge", a), Fails("least_merge(state, 'long')"), Grouped())

case = feature("default arguments")
few = table(a=longs(1, None, 3))
short = (Call("affine", a), Call("affine", a, 10), Call("script_affine", a, 10))
case("default", few, short, Gives(longs(102, None, 106), *[longs(110, None, 130)] * 2))
case("default-table", ONE, Call("steps", 3), Gives(longs(1, 2, 3)), Standalone(N))

case = feature("named arguments")
for name, named, answer in (
    ("named-in-any-order", {"plus": 1, "times": 3}, longs(4, None, 10)),
    ("named-past-a-default", {"plus": 1}, longs(3, None, 7)),
):
    case(name, few, (Call("affine", a, **named), Call("script_affine", a, **named)), Gives(answer, answer))
case("named-aggregate", first_three, Call("residues", modulus=2, x=a), Gives(longs(2)), Grouped())
case("named-table", ONE, Call("steps", 5, step=2), Gives(longs(1, 3, 5)), Standalone(N))

case = feature("`Scratch`")
case("scratch", table(a=texts("udf", None, "ba")), Call("sorted_letters", a), Gives(texts("dfu", None, "ab")))

case = feature("batch and `async` functions")
repeats, parsers = table(a=texts("7", None, "7", "10", "3", "7")), ("parse_batch", "script_batch")
case("batch", repeats, tuple(Call(name, a) for name in parsers), Gives(*[longs(7, None, 7, 10, 3, 7)] * 2))
bad = table(a=texts("1", "x", "3"))
case("batch-error", bad, Call("parse_batch", a), Fails("parse_batch('x')", "invalid digit"))
case("batch-try", bad, tuple(Call(f"try_{name}", a) for name in parsers), Gives(*[longs(1, None, 3)] * 2))
case("batch-miscounted", THREE, Call("try_one_too_many", a), Fails("results for a batch of"))
pauses = table(a=longs(40, None, 20, 1, 40, 5))
case("async", pauses, (Call("after_pause", a), Call("script_after_pause", a)), Gives(pauses["a"], pauses["a"]))
case("async-try", table(a=longs(2, -1)), Call("try_after_pause", a), Gives(longs(2, None)))

case = feature("a batch function is given many rows at once")
case("batch-size", MANY, Call("max", Call("batch_size", a)), Gives(longs(3), lenient=Gives(longs(1))), Grouped())

case = feature("`secret`")
for name, pin, cause in (("secret", "hunter", "is no PIN"), ("secret-panic", "!hunter", "it starts badly")):
    case(name, table(a=texts("12", pin)), Call("pin_length", a), Fails("pin_length", cause, without="hunter"))
case("secret-script", table(a=texts("hunter")), Call("script_pin", a), Fails("ValueError", without="hunter"))

case = feature("`uuid`")
LOW, HIGH = "00000000-0000-0000-0000-0000000000ff", "f81d4fae-7dec-11d0-a765-00a0c91e6bf6"
ids = table(a=texts(LOW, None, HIGH.upper().replace("-", "")))
after = texts("00000000-0000-0000-0000-000000000101", None, HIGH[:-1] + "8")
case("uuid", ids, Call("next_uuid", Call("next_uuid", a)), Gives(after))
case("uuid-script", ids, Call("next_uuid", Call("script_next_uuid", a)), Gives(after))
case("uuid-bytes", table(a=pa.array([bytes(15) + b"\xff"])), Call("next_uuid", a), Gives(texts(LOW[:-3] + "100")))
case("uuid-aggregate", ids, Call("last_uuid", a), Gives(texts(HIGH)), Grouped())
case("uuid-running", ids, Call("last_uuid", a), Gives(texts(LOW, LOW, HIGH)), Windowed(None, 0))
case("uuid-table", ONE, Call("uuids_from", LOW, 2), Gives(texts(LOW, LOW[:-3] + "100")), Standalone(("uuids_from",)))
case("uuid-bad", table(a=texts(LOW, "12-34")), Call("next_uuid", a), Fails("next_uuid('12-34')", "is not a UUID"))
case("uuid-try", table(a=texts("x", HIGH)), Call("try_next_uuid", a), Gives(texts(None, HIGH[:-1] + "7")))

case = feature("`json`")
documents, wrapped = table(a=texts('[1, "é"]', None, "null")), texts('{"in":[1,"é"]}', None, '{"in":null}')
case("json", documents, Call("json_text", Call("wrapped_json", a)), Gives(wrapped))
case("json-script", documents, Call("json_text", Call("script_wrapped_json", a)), Gives(wrapped))
case("json-misfit", table(a=texts('[1, "x"]')), Call("json_sum", a), Fails('[1, "x"]', "does not fit Vec<i32>"))
case("json-deep", table(a=texts("[" * 128 + "]" * 128)), Call("json_text", a), Fails("nests more than 127 deep"))
case("json-try", table(a=texts("[1, 2]", "{", "{}")), Call("try_json_sum", a), Gives(longs(3, None, None)))

case = feature("enums, and other types as text")
levels = table(a=texts("Low", None, "so'so", "HIGH"))
both = (Call("raised", a), Call("script_raised", a))
case("enum", levels, both, Gives(*[texts("so'so", None, "High", "High")] * 2))
case("enum-unknown", table(a=texts("Top")), Call("raised", a), Fails("'Top' is not one of the variants ('Low', "))
case("enum-try", table(a=texts("Top", "Low")), Call("try_raised", a), Gives(texts(None, "so'so")))
addresses = table(a=texts("::1", "10.0.0.1", "here"))
case("parsed", addresses, Call("is_loopback", a), Fails("cannot read 'here' as IpAddr: invalid IP address"))
case("parsed-try", addresses, Call("try_is_loopback", a), Gives(truths(True, False, None)))
case("usize-char", table(a=longs(1, -1, 9)), Call("try_letter_at", "aé", a), Gives(texts("é", None, None)))

case = feature("vectors")
floats = of(pa.list_(pa.float32()))
vectors = table(a=floats([1, 2, 3], None, [0.5, 0, -1]), b=pa.array([[1.0, 0.0, 2.0]] * 3))
case("vector", vectors, (Call("dot", a, b), Call("script_dot", a, b)), Gives(*[doubles(7, None, -1.5)] * 2))
case("vector-literal", vectors, Call("dot", a, [0.5, 1.0, 0.0]), Gives(doubles(2.5, None, 0.25)))
case("vector-fixed", vectors, Call("dot", Call("turned", a), b), Gives(doubles(4, None, 1)))
case("vector-blob", table(a=pa.array([b"\0\0\x80\x3f\0\0\0\x40"])), Call("dot", a, a), Gives(doubles(5)))
case("vector-overflow", table(a=pa.array([[1e300]])), Call("dot", a, a), Fails("1e300 does not fit the type float"))
case("vector-length", table(a=floats([1, 2])), Call("turned", a), Fails("turned(", "length is 2, not 3"))
holed = table(a=floats([1, 2, 3], [1, None, 3], [1]))
case("vector-null", holed, Call("dot", a, a), Fails("element 2 of the vector is null"))
case("vector-try", holed, Call("try_dot", Call("try_turned", a), a), Gives(doubles(11, None, None)))
case("float-literals", ONE, Call("float_count", [0.1, 2.5]), Gives(longs(2)))

case = feature("`interval`")
spans = table(a=texts("1 year 1 month -2 days 0.25 seconds", None))
doubled = texts("26 months -4 days 0.5 seconds", None)
case("interval", spans, Call("interval_text", Call("doubled_interval", a)), Gives(doubled))
case("interval-script", spans, Call("interval_text", Call("script_doubled_interval", a)), Gives(doubled))
case(
    "interval-duration", table(a=pa.array([timedelta(hours=1)])), Call("interval_text", a), Gives(texts("3600 seconds"))
)

case = feature("maps with any key, and these types in containers and states")
keyed = table(a=pa.array([[(1, 20), (2, 10)], None, []], pa.map_(pa.int64(), pa.int64())))
swapped = pa.array([[(10, 2), (20, 1)], None, []], keyed["a"].type)
case("keyed-map", keyed, (Call("inverted", a), Call("script_inverted", a)), Gives(swapped, swapped))
LAST = "ffffffff-ffff-ffff-ffff-fffffffffffd"
spelled = f'{LAST} [true, false] [[2.0, 0.5], [2.0, 3.0]] ["{LAST}: 2 months -1 days 0.000001 seconds"] Some(1) [2,"é"]'
nested = Call("everything_text", Call("everything", a))
case("nested-everyday", table(a=pa.array([None, 2], pa.int32())), nested, Gives(texts(None, spelled)))
seen = texts('{1: 10000, 3: 20000} {"a", "udf"} true [30000.0, 70000.0] {1, 3}')
case("everyday-states", table(a=texts(*["udf", "a", "udf"] * 10_000)), Call("seen_words", a), Gives(seen), Grouped())
