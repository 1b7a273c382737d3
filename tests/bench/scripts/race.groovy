import org.apache.pig.builtin.OutputSchema
import org.apache.pig.builtin.OutputSchemaFunction

class Race {
    @OutputSchemaFunction('first')
    static add(a, b) { a + b }

    static first(arguments) { arguments.tokenize(',')[0] }

    @OutputSchema('nanos:long')
    static bare(left, right, long times) {
        List a = left[1].collect { it[0] }, b = right[1].collect { it[0] }
        long start = System.nanoTime()
        for (long time = 0; time < times; time++) addAll(a, b)
        System.nanoTime() - start
    }

    @groovy.transform.CompileStatic
    private static List addAll(List a, List b) {
        List sums = new ArrayList(a.size())
        for (int row = 0; row < a.size(); row++) sums.add(add(a.get(row), b.get(row)))
        sums
    }

    @OutputSchema('pid:long')
    static pid() { new File('/proc/self').canonicalFile.name as long }
}
