import groovy.transform.CompileStatic

import java.lang.reflect.Array
import java.lang.reflect.InvocationTargetException
import java.lang.reflect.Method
import java.lang.reflect.Modifier
import java.util.concurrent.atomic.AtomicInteger
import java.util.concurrent.atomic.AtomicLong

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
                results.add(UdfWire.snapshot(invoke(method, instance, isVariadic ? gathered(arguments) : arguments)))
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
                states.get(groupOf.get(row)).add(isAlgebraic() ? copy(partial('AlgebraicInitial', Collections.singletonList(tuple))) : tuple)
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
        if (isAlgebraic()) return UdfWire.snapshot(step('AlgebraicFinal', instance, restore(pieces)))
        Object fresh = instance?.getClass()?.getConstructor()?.newInstance()
        try {
            if (!pieces.isEmpty()) step('AccumulatorAccumulate', fresh, restore(pieces))
            return UdfWire.snapshot(invoke(roles.get('AccumulatorGetValue'), fresh, new Object[0]))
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
        if (UdfWire.isPigs(result)) result = UdfWire.fromPig(result)
        if (result instanceof Object[]) return new Tuple((Object[]) result)
        new Tuple((result instanceof List ? (List) result : Collections.singletonList(result)).toArray())
    }

    /** The initial step may refill what it returned before the next step sees it. */
    private static Object copy(Object part) {
        if (part == null || part instanceof Long || part instanceof Integer || part instanceof Double) return part
        if (UdfWire.isPigs(part)) return copy(UdfWire.fromPig(part))
        if (part instanceof UdfBag) return UdfWire.bag((List) copy(((UdfBag) part).rows))
        if (part instanceof Tuple) return new Tuple((Object[]) copy(((List) part).toArray()))
        if (part instanceof Collection) {
            Collection items = part instanceof SortedSet ? new TreeSet(((SortedSet) part).comparator()) : part instanceof Set ? new LinkedHashSet() : new ArrayList()
            for (Object item : (Collection) part) items.add(copy(item))
            return items
        }
        if (part instanceof Map) {
            Map entries = part instanceof SortedMap ? new TreeMap(((SortedMap) part).comparator()) : new LinkedHashMap()
            for (Map.Entry entry : ((Map<Object, Object>) part).entrySet()) entries.put(entry.getKey(), copy(entry.getValue()))
            return entries
        }
        if (part.getClass().isArray()) {
            Object items = Array.newInstance(part.getClass().getComponentType(), Array.getLength(part))
            for (int at = 0; at < Array.getLength(part); at++) Array.set(items, at, copy(Array.get(part, at)))
            return items
        }
        if (part instanceof StringBuilder) return new StringBuilder((CharSequence) part)
        if (part instanceof AtomicLong) return new AtomicLong(((AtomicLong) part).get())
        if (part instanceof AtomicInteger) return new AtomicInteger(((AtomicInteger) part).get())
        if (part instanceof Date) return ((Date) part).clone()
        part instanceof CharSequence ? part.toString() : part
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
