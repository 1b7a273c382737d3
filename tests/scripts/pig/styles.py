#!/usr/bin/python
# -*- coding: utf-8 -*-
import re, string, sys, time
import java.util.Locale as Locale
from java.lang import Integer, NumberFormatException, StringBuilder
from java.text import SimpleDateFormat
from java.util import Calendar, GregorianCalendar
from org.apache.pig.data import DataType
from org.apache.pig.impl.logicalLayer.schema import Schema
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema as FieldSchema
from neighbour import dashed

try:
    import json
except ImportError, error:
    print >>sys.stderr, 'no json:', error

if __name__ != '__lib__':
    def outputSchema(ignored):
        return lambda function: function

print 'loading', __name__

@outputSchema("name:chararray")
def module_name():
    return __name__

@outputSchema("n:long")
def noisy(text):
    print 'got', text
    print >>sys.stderr, `text`
    return 0L if text is None else len(text)

@outputSchema("pairs:bag{t:tuple(word:chararray, n:int)}")
def counted(words):
    counts = {}
    for (word,) in words or []:
        if counts.has_key(word): counts[word] += 1
        else: counts[word] = 1
    return [(word, n) for word, n in counts.iteritems()]

@outputSchema("entries:chararray")
def entries(table):
    return table and string.join(['%s=%s' % pair for pair in table.iteritems()], ';')

@outputSchema("sign:int")
def mixed_tabs(n):
        if n <> None:
	        if n < 0:
			return -1
		return 1
	return 0

@outputSchema("half:double")
def halved(n):
    return None if n is None else n / 2 + 0.0

@outputSchema("t:(rounded:double, third:chararray, less:boolean)")
def arithmetic(x):
    return round(x or 0.5), str((x or 1) / 3.0), x < 1

@outputSchema("types:chararray")
def given(*arguments):
    return repr(arguments)

@outputSchema("text:chararray")
def literal():
    return 'é' + u'é'.encode('utf-8')

@outputSchema("text:chararray")
def shouted(text):
    return text and text.upper() + u'é😀'

@outputSchema("text:chararray")
def from_bytes(raw):
    return raw and raw.tostring().title()

def doubled(raw):
    return raw and raw + raw

def untyped(n):
    return (n, [(1, 'a'), (2, None)], {'k': 1.5})

@outputSchema("words:{(word:chararray)}")
def bare_words(text):
    return filter(None, re.split(r'\W+', text or ''))

@outputSchema("m:map[]")
def as_map(text):
    return {'size': len(text or '')}

@outputSchema("document:chararray")
def as_json(text, n):
    return json.dumps({'text': text, 'n': n, 'more': [1.5, None]})

@outputSchemaFunction("same")
def squared(n):
    return n and n * n

@schemaFunction("same")
def same(arguments):
    return arguments

@outputSchemaFunction("row_of")
def longest(words):
    return words and sorted(words, lambda (a,), (b,): cmp(len(b), len(a)))[0] or None

@schemaFunction("row_of")
def row_of(arguments):
    return arguments.getField(0).schema

@outputSchemaFunction("powers_schema")
def powers(n):
    return tuple((n or 0) ** power for power in xrange(3))

@schemaFunction("powers_schema")
def powers_schema(arguments):
    schema = Schema()
    for power in xrange(3):
        schema.add(FieldSchema('p%d' % power, DataType.INTEGER))
    return Schema(FieldSchema('powers', schema, DataType.TUPLE))

@outputSchema("day:chararray")
def weekday(days):
    calendar = GregorianCalendar(2020, 0, 1)
    calendar.add(Calendar.DATE, days or 0)
    return SimpleDateFormat('EEE d MMM', Locale.US).format(calendar.getTime())

@outputSchema("n:int")
def parsed(text):
    try:
        return Integer.parseInt(text)
    except NumberFormatException, error:
        return -1

@outputSchema("text:chararray")
def backwards(text):
    return StringBuilder(text or '').reverse().toString()

@outputSchema("text:chararray")
def joined(words):
    return dashed(word for word, in words or ())

def or_unknown(function):
    def guarded(*arguments):
        try:
            return function(*arguments)
        except:
            return 'unknown'
    return guarded

@outputSchema("text:chararray")
@or_unknown
def in_ascii(text):
    return str(text.strip())

@outputSchema("text:chararray")
def padded(text, width=12):
    return (text or '').ljust(width, '.')

@outputSchema("rows:{(n:chararray, x:chararray, big:chararray, small:chararray, known:chararray, digits:int)}")
def mistyped(n):
    return [(n, 2.5, 1e10, -1.25e-5, n is None, '-12')]

@outputSchema("text:chararray")
def number_as_text(n):
    return n

@outputSchema("hash:long")
def hashed(text):
    return hash(text or '')

if __name__ == '__main__':
    sys.exit('run as a program')
