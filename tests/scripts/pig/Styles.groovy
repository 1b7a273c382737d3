import org.apache.pig.builtin.OutputSchema
import org.apache.pig.data.BagFactory
import org.apache.pig.data.TupleFactory
import org.apache.pig.scripting.groovy.OutputSchemaFunction
import org.joda.time.DateTime
import org.joda.time.DateTimeZone

class Styles {
    @OutputSchema('t:(text:chararray,n:long)')
    static paired(text, n) { TupleFactory.instance.newTuple([text, n]) }

    @OutputSchema('words:{(word:chararray)}')
    static split(String text) {
        def bag = BagFactory.instance.newDefaultBag()
        text?.tokenize()?.each { bag.add(TupleFactory.instance.newTuple((Object) it)) }
        bag
    }

    @OutputSchema('day:chararray')
    static day(Integer days) { new DateTime(0L, DateTimeZone.UTC).plusDays(days ?: 0).toString('yyyy-MM-dd') }

    @OutputSchemaFunction('same')
    static squared(n) { n == null ? null : n * n }

    static same(arguments) { arguments }

    @OutputSchema('size:long')
    static size(words) { words == null ? null : words[0] }

    @OutputSchema('name:chararray')
    static class_of(value) { value.getClass().getName() }

    @OutputSchema('n:biginteger')
    static huge(ignored) { 10G ** 40 }

    @OutputSchema('n:int')
    static narrow(int n) { n }
}
