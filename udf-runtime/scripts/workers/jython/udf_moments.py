# mypy: ignore-errors
"""Times and decimals, which few scripts use."""

import struct
from datetime import date, datetime, time, timedelta, tzinfo
from decimal import Decimal, getcontext

from java.math import BigDecimal

import udf_java

EPOCH = datetime(1970, 1, 1)
JODA_TIME, JODA_ZONE = udf_java.find("org.joda.time.DateTime"), udf_java.find("org.joda.time.DateTimeZone")
# Enough for the exact product of two decimals of 38 digits. Python would round to 28.
getcontext().prec = 76


class decimal(Decimal):
    """It has Python's operators, and the methods of the BigDecimal that Pig would give."""

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(BigDecimal(str(self)), name)


class Offset(tzinfo):
    def __init__(self, seconds=0):
        self.east = timedelta(seconds=seconds)

    def utcoffset(self, _):
        return self.east

    def dst(self, _):
        return timedelta(0)

    def tzname(self, _):
        return None


def read_date(data):
    return EPOCH.date() + timedelta(data.getInt())


def read_time(data):
    return (EPOCH + timedelta(microseconds=data.getLong() // 1000)).time()


def read_duration(data):
    return timedelta(0, data.getLong(), data.getInt() // 1000)


def read_datetime(data, read_text):
    seconds, nanos, east, zone = data.getLong(), data.getInt(), data.getInt(), read_text()
    if JODA_TIME:
        return JODA_TIME(long(seconds * 1000 + nanos // 1000000), JODA_ZONE.forOffsetMillis(east * 1000))
    return (EPOCH + timedelta(0, seconds + east, nanos // 1000)).replace(tzinfo=Offset(east) if zone else None)


def instant(seconds, nanos, east, zone):
    return "W" + struct.pack("<qiiI", seconds, nanos, east, len(zone)) + zone


def encode(value):
    """None if it is not a time or a decimal."""
    if isinstance(value, Decimal):
        digits = str(format(value, "f"))
        return "m" + struct.pack("<I", len(digits)) + digits
    if JODA_TIME and isinstance(value, JODA_TIME):
        seconds, millis = divmod(value.getMillis(), 1000)
        return instant(seconds, millis * 1000000, value.getZone().getOffset(value) // 1000, "UTC")
    if isinstance(value, timedelta):
        return "U" + struct.pack("<qi", value.days * 86400 + value.seconds, value.microseconds * 1000)
    if isinstance(value, datetime):
        offset = value.utcoffset()
        east = int(offset.total_seconds()) if offset else 0
        since = value.replace(tzinfo=None) - EPOCH
        seconds = since.days * 86400 + since.seconds - east
        return instant(seconds, since.microseconds * 1000, east, "" if offset is None else "UTC")
    if isinstance(value, date):
        return "D" + struct.pack("<i", (value - EPOCH.date()).days)
    if isinstance(value, time) and value.utcoffset() is None:
        seconds = value.hour * 3600 + value.minute * 60 + value.second
        return "C" + struct.pack("<q", seconds * 10**9 + value.microsecond * 1000)
    return None
