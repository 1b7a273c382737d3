import groovy.transform.CompileStatic

import java.lang.reflect.Array
import java.lang.reflect.InvocationTargetException
import java.lang.reflect.Method
import java.lang.reflect.Modifier

/** Blames a row for its cause. */
class UdfRowFailure extends RuntimeException {
    int row

    UdfRowFailure(int row, Throwable cause) {
        super(cause)
        this.row = row
    }
}

/** A function of a script: one method, or the methods of an aggregate by their roles. */
@CompileStatic
class UdfFunction {
    Map<String, Object> listing
    Method method
    Method schemaFunction
    Map<String, Method> roles = [:]
    /** What the script's methods that are not static are called on. */
    Object instance

    String schema(String input) {
        String whole = roles.isEmpty() ? input : '{(' + input + ')}'
        invoke(schemaFunction, instance, [whole].toArray())?.toString()
    }

    List call(int count, List<List> columns, boolean isTry) {
        List results = new ArrayList(count)
        boolean isVariadic = listing.get('variadic')
        for (int row = 0; row < count; row++) {
            try {
                Object[] arguments = UdfWire.rowOf(columns, row)
                results.add(invoke(method, instance, isVariadic ? gathered(arguments) : arguments))
            } catch (Exception | AssertionError | StackOverflowError | LinkageError error) {
                if (!isTry) throw new UdfRowFailure(row, error)
                results.add(null)
            }
        }
        results
    }

    private Object[] gathered(Object[] arguments) {
        int fixed = method.getParameterCount() - 1
        Object rest = Array.newInstance(method.getParameterTypes()[fixed].getComponentType(), arguments.length - fixed)
        for (int at = fixed; at < arguments.length; at++) Array.set(rest, at - fixed, arguments[at])
        Object[] all = Arrays.copyOf(arguments, fixed + 1)
        Array.set(all, fixed, rest)
        all
    }

    /** An algebraic state is one partial tuple. An accumulator cannot merge, so its state is the rows themselves. */
    List update(List<List> columns, int groups, List<Integer> groupOf) {
        List<List> states = new ArrayList<List>()
        for (int group = 0; group < groups; group++) states.add(new ArrayList())
        for (int row = 0; row < groupOf.size(); row++) {
            try {
                Object tuple = new Tuple(UdfWire.rowOf(columns, row))
                states.get(groupOf.get(row)).add(isAlgebraic() ? partial('AlgebraicInitial', Collections.singletonList(tuple)) : tuple)
            } catch (Exception | AssertionError | StackOverflowError | LinkageError error) {
                throw new UdfRowFailure(row, error)
            }
        }
        List saved = new ArrayList()
        for (List state : states) saved.add(save(state))
        saved
    }

    byte[] merge(List pieces) { save(restore(pieces)) }

    Object finish(List pieces) {
        if (isAlgebraic()) return step('AlgebraicFinal', instance, restore(pieces))
        Object fresh = instance?.getClass()?.getConstructor()?.newInstance()
        try {
            if (!pieces.isEmpty()) step('AccumulatorAccumulate', fresh, restore(pieces))
            // Written out now, since the clean-up may empty it.
            return UdfWire.decode(new UdfWire().write(invoke(roles.get('AccumulatorGetValue'), fresh, new Object[0])).bytes())
        } finally {
            invoke(roles.get('AccumulatorCleanup'), fresh, new Object[0])
        }
    }

    private boolean isAlgebraic() { roles.containsKey('AlgebraicFinal') }

    private Object step(String role, Object target, List rows) {
        invoke(roles.get(role), target, Collections.singletonList(UdfWire.bag(rows)).toArray())
    }

    private Object partial(String role, List rows) {
        Object result = step(role, instance, rows)
        if (result instanceof Object[]) return new Tuple((Object[]) result)
        new Tuple((result instanceof List ? (List) result : Collections.singletonList(result)).toArray())
    }

    private byte[] save(List rows) {
        new UdfWire().write(isAlgebraic() ? Collections.singletonList(partial('AlgebraicIntermed', rows)) : rows).bytes()
    }

    private static List restore(List pieces) {
        List rows = new ArrayList()
        for (Object piece : pieces) rows.addAll((List) UdfWire.decode((byte[]) piece))
        rows
    }

    private static Object invoke(Method method, Object target, Object[] arguments) {
        try {
            return method.invoke(Modifier.isStatic(method.getModifiers()) ? null : target, arguments)
        } catch (InvocationTargetException wrapper) {
            throw wrapper.getCause()
        }
    }
}
