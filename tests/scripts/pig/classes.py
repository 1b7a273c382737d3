# Naïvely, this file does not say that it is UTF-8.
from org.apache.pig.scripting import Pig
from org.apache.pig.data import BagFactory, DataType, TupleFactory
from org.apache.pig.impl.logicalLayer.schema import Schema
from org.apache.pig.impl.util import Utils
from org.apache.pig.builtin import UPPER
from org.apache.hadoop.fs import Path
import org.apache.pig.impl.logicalLayer.schema.SchemaUtil as SchemaUtil
from org.joda.time import DateTime, DateTimeZone

@outputSchemaFunction("repeated_schema")
def repeated(value):
    return (value, value)

@schemaFunction("repeated_schema")
def repeated_schema(arguments):
    kind = arguments.getField(0).type
    return SchemaUtil.newTupleSchema(['left', 'right'], [kind, kind])

@outputSchemaFunction("built_schema")
def built(n):
    return [(n, Pig.__name__)]

@schemaFunction("built_schema")
def built_schema(arguments):
    row = Utils.getSchemaFromString('n:%s,name:chararray' % DataType.findTypeName(arguments.getField(0).type))
    return Schema(Schema.FieldSchema('rows', Schema(Schema.FieldSchema('row', row)), DataType.BAG))

@outputSchema("text:chararray")
def by_builtin(text):
    return getattr(UPPER(), 'exec')(TupleFactory.getInstance().newTuple([text]))

@outputSchema("text:chararray")
def pigs_bag(text):
    bag = BagFactory.getInstance().newDefaultBag()
    bag.add(TupleFactory.getInstance().newTuple([text, DataType.LONG]))
    return bag.toString()

@outputSchema("text:chararray")
def file_name(text):
    return Path('/data', text or 'none').getName()

@outputSchema("day:chararray")
def next_day(at):
    return at and at.withZone(DateTimeZone.UTC).plusDays(1).toString('yyyy-MM-dd HH:mm')

@outputSchema("x:double")
def unscaled(amount):
    return amount and amount.movePointRight(2).doubleValue()

# What follows differs between Pig and udf.
from collections import namedtuple
from org.apache.pig.impl.util import UDFContext
from posixpath import basename

calls = 0

@outputSchema("t:(w:int,h:int)")
def size(ignored):
    return namedtuple('Size', 'h w')(h=1, w=2)

@outputSchema("text:chararray")
def shown(value):
    return repr(value)

@outputSchema("n:int")
def misfit(ignored):
    return 2.5

def undeclared(ignored):
    return 15

@outputSchemaFunction("alias_schema")
def aliased(text):
    return 1

@schemaFunction("alias_schema")
def alias_schema(arguments):
    return 'n:int' if arguments.getField(0).alias else 'n:double'

@outputSchema("n:int")
def counter(ignored):
    global calls
    calls += 1
    return calls

@outputSchema("known:boolean")
def has_job(ignored):
    return UDFContext.getUDFContext().getJobConf() is not None

@outputSchema("known:boolean")
def sees_other_file(ignored):
    return 'mixed_tabs' in globals()

@outputSchema("words:{(word:chararray)}")
def generated(text):
    for word in (text or '').split():
        yield word

@outputSchema("t:()")
def open_tuple(ignored):
    return (1, 'a')

@outputSchema("n:int")
def constant():
    return 1
