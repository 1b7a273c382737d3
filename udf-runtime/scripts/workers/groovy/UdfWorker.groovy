import org.codehaus.groovy.control.MultipleCompilationErrorsException
import org.codehaus.groovy.control.messages.SyntaxErrorMessage

import java.nio.charset.StandardCharsets

/** The Groovy worker: answers the host's requests until there are no more. */
@groovy.transform.CompileStatic
class UdfWorker {
    static final int VERSION = 1
    static final String TOO_LARGE = 'the script ran out of memory, or passed the limit of 1 GiB on a batch or its results'

    private final DataInputStream requests = new DataInputStream(new BufferedInputStream(new FileInputStream('/dev/fd/3')))
    private final DataOutputStream replies = new DataOutputStream(new BufferedOutputStream(new FileOutputStream('/dev/fd/4')))
    private String shown
    private List<UdfFunction> functions

    static void main(String[] arguments) { new UdfWorker().serve() }

    void serve() {
        send(new UdfWire().write(['udf', VERSION]))
        while (true) {
            byte[] message
            try {
                message = new byte[Integer.reverseBytes(requests.readInt())]
                requests.readFully(message)
            } catch (EOFException ignored) {
                // A thread that the script started must not keep the process alive.
                System.exit(0)
            }
            try {
                send(handleRequest((List) UdfWire.decode(message)))
            } catch (Exception | AssertionError | StackOverflowError | LinkageError error) {
                send(failure(error))
            } catch (OutOfMemoryError ignored) {
                send(new UdfWire().write(['error', shown + ': ' + TOO_LARGE, false]))
            }
        }
    }

    private void send(UdfWire message) {
        System.out.flush()
        byte[] bytes = message.bytes()
        replies.writeInt(Integer.reverseBytes(bytes.length))
        replies.write(bytes)
        replies.flush()
    }

    private UdfWire handleRequest(List request) {
        UdfWire answer = new UdfWire()
        answer.tag('[', 4).putInt(2)
        answer.write('ok')
        String word = (String) request.get(0)
        if (word.equals('load')) {
            shown = (String) request.get(2)
            functions = new UdfLoader().functions((byte[]) request.get(4), (String) request.get(3))
            List listings = new ArrayList()
            for (UdfFunction function : functions) listings.add(function.listing)
            return answer.write(listings)
        }
        UdfFunction function = functions.get((int) request.get(1))
        if (word.equals('schema')) return answer.write(function.schema((String) request.get(2)))
        if (word.equals('call')) {
            return answer.results(function.call((int) request.get(3), (List<List>) request.get(4), (boolean) request.get(5)))
        }
        if (word.equals('update')) {
            return answer.write(function.update((List<List>) request.get(4), (int) request.get(5), (List<Integer>) request.get(6)))
        }
        List results = new ArrayList()
        for (List pieces : (List<List>) request.get(3)) {
            if (word.equals('merge')) results.add(function.merge(pieces))
            else results.add(function.finish(pieces))
        }
        answer.results(results)
    }

    private UdfWire failure(Throwable error) {
        Integer row = error.getClass().getName().equals('UdfRowFailure') ? (Integer) error.getAt('row') : null
        String text = describe(row == null ? error : error.getCause())
        new UdfWire().write(['error', new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8), row])
    }

    private String describe(Throwable error) {
        if (error instanceof MultipleCompilationErrorsException) {
            Object first = ((MultipleCompilationErrorsException) error).getErrorCollector().getError(0)
            if (first instanceof SyntaxErrorMessage) {
                def cause = ((SyntaxErrorMessage) first).getCause()
                String file = UdfLoader.FILE.equals(cause.getSourceLocator()) ? shown : cause.getSourceLocator()
                String message = cause.getOriginalMessage().trim()
                String advice = message.startsWith('unable to resolve class') ? '; put its jar on CLASSPATH' : ''
                return file + ':' + cause.getLine() + ': ' + message + advice
            }
        }
        if (error instanceof ExceptionInInitializerError || error instanceof java.lang.reflect.InvocationTargetException) {
            return describe(error.getCause())
        }
        String line = ''
        for (StackTraceElement frame : error.getStackTrace()) {
            if (line.isEmpty() && UdfLoader.FILE.equals(frame.getFileName()) && frame.getLineNumber() > 0) line = ':' + frame.getLineNumber()
        }
        shown + line + ': ' + error.getClass().getSimpleName() + (error.getMessage() == null ? '' : ': ' + error.getMessage())
    }
}
