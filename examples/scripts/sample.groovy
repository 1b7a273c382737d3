import org.apache.pig.builtin.OutputSchema
import org.apache.pig.scripting.groovy.*

class Sample {
    @OutputSchema('initials:chararray')
    static initials(String name) {
        name?.tokenize()?.collect { it[0].toUpperCase() }?.join('')
    }

    @OutputSchemaFunction('sameType')
    static square(x) {
        x == null ? null : x * x
    }

    static sameType(arguments) {
        arguments
    }

    @OutputSchema('weight:(kilos:long,grams:long)')
    static split_weight(long grams) {
        [Math.floorDiv(grams, 1000L), Math.floorMod(grams, 1000L)] as Object[]
    }

    @OutputSchema('counts:{(word:chararray,n:long)}')
    static tally(words) {
        words == null ? [] : new TreeMap(words[1].toList().countBy { it[0] }).collect { word, n -> [word, n] }
    }

    // The greatest value less the least, ignoring NaN. A partial result is the pair of them.
    @AlgebraicInitial('spread')
    static first(rows) {
        ends(rows)
    }

    @AlgebraicIntermed('spread')
    static ends(partials) {
        def values = partials[1].toList().flatten().findAll { it != null }.collect { it as double }.findAll { !it.isNaN() }
        [values.min(), values.max()]
    }

    @AlgebraicFinal('spread')
    @OutputSchema('spread:double')
    static difference(partials) {
        def (least, greatest) = ends(partials)
        least == null ? null : greatest - least
    }
}
