import org.codehaus.groovy.ast.ClassNode
import org.codehaus.groovy.classgen.GeneratorContext
import org.codehaus.groovy.control.CompilePhase
import org.codehaus.groovy.control.CompilerConfiguration
import org.codehaus.groovy.control.SourceUnit
import org.codehaus.groovy.control.customizers.CompilationCustomizer

import java.lang.reflect.Method
import java.lang.reflect.Modifier
import java.nio.ByteBuffer
import java.nio.charset.Charset

/** Compiles a script and finds the functions that it exposes. */
class UdfLoader extends CompilationCustomizer {
    /** The script's name to Groovy, which cannot make a class of every file's name. */
    static final String FILE = 'UdfScript.groovy'

    static final List ALGEBRAIC = ['AlgebraicInitial', 'AlgebraicIntermed', 'AlgebraicFinal']
    static final List ACCUMULATOR = ['AccumulatorAccumulate', 'AccumulatorGetValue', 'AccumulatorCleanup']
    static final Map TYPES = [
        boolean: 'boolean', Boolean: 'boolean', int: 'int', Integer: 'int', long: 'long', Long: 'long',
        float: 'float', Float: 'float', double: 'double', Double: 'double', BigInteger: 'biginteger',
        BigDecimal: 'bigdecimal', String: 'chararray', 'byte[]': 'bytearray', LocalDate: 'date', LocalTime: 'time',
        LocalDateTime: 'datetime', ZonedDateTime: 'datetime', Duration: 'duration',
    ]

    /** Each class of the script, with its methods' lines and parameter names, which reflection does not have. */
    private final Map<String, List> declared = [:]

    UdfLoader() { super(CompilePhase.CONVERSION) }

    @Override
    void call(SourceUnit unit, GeneratorContext context, ClassNode type) {
        if (unit.name == FILE) declared[type.name] = new ArrayList(type.methods)
    }

    List<UdfFunction> functions(byte[] source, String path) {
        def annotations = new GroovyClassLoader(getClass().classLoader)
        for (name in ['org.apache.pig.builtin', 'org.apache.pig.scripting.groovy']) annotations.parseClass(annotationsIn(name))
        def loader = new GroovyClassLoader(annotations, new CompilerConfiguration().addCompilationCustomizers(this))
        if (path) loader.addClasspath(new File(path).parent)
        loader.parseClass(decoded(source), FILE)
        declared.keySet().toList().collectMany { functionsOf(loader.loadClass(it)) }
    }

    private static String annotationsIn(String name) {
        def kept = '@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME) @interface'
        def withText = ['OutputSchema', 'OutputSchemaFunction'] + ALGEBRAIC + ACCUMULATOR
        "package $name\n$kept Nondeterministic {}\n" + withText.collect { "$kept $it { String value() }\n" }.join('')
    }

    private static String decoded(byte[] source) {
        def isWide = source.length > 1 && source[0] + source[1] == -3 && source[0] * source[1] == 2
        def text = Charset.forName(isWide ? 'UTF-16' : 'UTF-8').decode(ByteBuffer.wrap(source)).toString()
        if (!isWide && !Arrays.equals(text.getBytes('UTF-8'), source)) throw new IOException('the file is not UTF-8')
        text.startsWith('\uFEFF') ? text.substring(1) : text
    }

    private static mark(Method method, String name) {
        def found = method.annotations.find { it.annotationType().simpleName == name }
        found == null ? null : name == 'Nondeterministic' ? true : found.annotationType().getMethod('value').invoke(found)
    }

    private List<UdfFunction> functionsOf(Class type) {
        def methods = type.declaredMethods.findAll { !it.synthetic }.sort { it.toString() }
        def aggregates = [:]
        def scalars = []
        for (method in methods) {
            method.accessible = true
            def roles = (ALGEBRAIC + ACCUMULATOR).findAll { mark(method, it) != null }
            for (role in roles) aggregates.get(mark(method, role), [:])[role] = method
            def isMarked = mark(method, 'OutputSchema') != null || mark(method, 'OutputSchemaFunction') != null
            if (isMarked && !roles && !method.name.startsWith('_')) scalars << method
        }
        def functions = scalars.collect { scalar(it) } + aggregates.collect { name, roles -> aggregate(name, roles) }
        def used = functions.collectMany { [it.method, it.schemaFunction] + it.roles.values() }.findAll()
        def instance = Script.isAssignableFrom(type) || used.any { !Modifier.isStatic(it.modifiers) } ? type.getConstructor().newInstance() : null
        if (instance instanceof Script) instance.run()
        functions.each { it.instance = instance }
    }

    private UdfFunction scalar(Method method) {
        def types = method.parameterTypes.toList()
        def isVariadic = method.varArgs && types.last() != byte[]
        if (isVariadic) types[-1] = types.last().componentType
        def names = nodeOf(method)?.parameters*.name ?: []
        def parameters = (0..<types.size()).collect { [names[it], TYPES[types[it].simpleName] ?: 'any', types[it].primitive] }
        described(method, [name: method.name, parameters: parameters, variadic: isVariadic])
    }

    private UdfFunction aggregate(String name, Map roles) {
        def wanted = roles.keySet().any { it in ALGEBRAIC } ? ALGEBRAIC : ACCUMULATOR
        def giver = roles.AlgebraicFinal ?: roles.AccumulatorGetValue ?: roles.values().first()
        def parameters = [['value', 'any', false], ['more', 'any', false]]
        def function = described(giver, [name: name, kind: 'aggregate', parameters: parameters, variadic: true])
        def missing = wanted - roles.keySet()
        if (missing) function.listing.problem = "no method of its class has @${missing.join(' or @')}('$name')"
        function.listing.returns = TYPES[giver.returnType.simpleName]
        function.roles = roles
        function
    }

    private UdfFunction described(Method method, Map listing) {
        def by = mark(method, 'OutputSchemaFunction')
        def schemaFunction = method.declaringClass.declaredMethods.find { it.name == by && it.parameterCount == 1 }
        schemaFunction?.accessible = true
        listing += [line: nodeOf(method)?.lineNumber, output: mark(method, 'OutputSchema'), computed: by != null]
        listing['volatile'] = mark(method, 'Nondeterministic')
        if (by != null && !schemaFunction) listing.problem = "the class has no schema function `$by` of one parameter"
        new UdfFunction(listing: listing, method: method, schemaFunction: schemaFunction)
    }

    private nodeOf(Method method) {
        def named = declared[method.declaringClass.name].findAll { it.name == method.name }
        named.find { it.parameters.length == method.parameterCount } ?: named[0]
    }
}
