import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import org.apache.pig.PigServer;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.util.TupleFormat;

/** Runs each Pig Latin file in one JVM. Beside it goes a file of the rows of `result`, or of why it failed. */
public class Cases {
    public static void main(String[] files) throws Exception {
        for (String file : files) {
            StringBuilder text = new StringBuilder();
            try {
                PigServer pig = new PigServer("local");
                pig.registerScript(file);
                for (Iterator<Tuple> rows = pig.openIterator("result"); rows.hasNext(); ) {
                    for (Object field : rows.next()) {
                        text.append(TupleFormat.format(TupleFactory.getInstance().newTuple(field))).append('\t');
                    }
                    text.append('\n');
                }
            } catch (Exception failure) {
                text = new StringBuilder("failed");
                for (Throwable cause = failure; cause != null; cause = cause.getCause()) text.append(": " + cause);
            }
            Files.writeString(Path.of(file + ".out"), text);
        }
        System.exit(0);
    }
}
