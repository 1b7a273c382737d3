import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.log4j.AppenderSkeleton;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.spi.LoggingEvent;
import org.apache.pig.ExecType;
import org.apache.pig.PigServer;
import org.apache.pig.builtin.mock.Storage;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.apache.pig.impl.util.UDFContext;
import org.apache.pig.impl.util.Utils;
import org.apache.pig.tools.pigstats.JobStats;
import org.apache.pig.tools.pigstats.PigStats;
import org.apache.pig.tools.pigstats.mapreduce.SimplePigStats;
import org.codehaus.jackson.map.ObjectMapper;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;

/**
 * Runs scripts in Pig's local mode, all in one JVM. Each request and reply is a line of JSON, which {@code in_pig.py}
 * writes and reads. An empty line interrupts the script that is running.
 */
public final class PigDriver {
  private static final ObjectMapper JSON = new ObjectMapper();
  /** In local mode, Pig only logs why a task failed. */
  private static final List<Throwable> LOGGED = new CopyOnWriteArrayList<>();

  public static void main(String[] arguments) throws Exception {
    PrintStream replies = new PrintStream(System.out, true, UTF_8);
    System.setOut(System.err);
    keepLoggedFailures();
    // Pig keeps its class loader, and so the registered jars, with the thread.
    var thread = Executors.newSingleThreadExecutor();
    Future<?> running = null;
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = requests.readLine()) != null; ) {
      String request = line;
      if (!request.isEmpty()) {
        running = thread.submit(() -> {
          replies.println(JSON.writeValueAsString(reply(request)));
          return null;
        });
      } else if (running != null) {
        running.cancel(true);
      }
    }
    System.exit(0);
  }

  private static void keepLoggedFailures() {
    Logger.getRootLogger().setLevel(Level.WARN);
    Logger.getRootLogger().addAppender(new AppenderSkeleton() {
      protected void append(LoggingEvent event) {
        if (event.getThrowableInformation() != null) {
          LOGGED.add(event.getThrowableInformation().getThrowable());
        }
      }

      public void close() {}

      public boolean requiresLayout() {
        return false;
      }
    });
  }

  private static Map<String, Object> reply(String request) {
    LOGGED.clear();
    try {
      return run(JSON.readValue(request, Map.class));
    } catch (Throwable failure) {
      LOGGED.add(failure);
      List<String> messages = new ArrayList<>();
      for (Throwable logged : LOGGED) {
        int first = messages.size();
        for (Throwable cause = logged; cause != null; cause = cause.getCause()) {
          messages.add(first, cause.toString());
        }
      }
      return Map.of("error", String.join("\n", messages));
    }
  }

  /** Gives the relation {@code result}. The script loads the table from Pig's storage in memory. */
  private static Map<String, Object> run(Map<?, ?> request) throws Exception {
    UDFContext.getUDFContext().reset();
    PigServer pig = new PigServer(ExecType.LOCAL);
    pig.getPigContext().getProperties().putAll((Map<?, ?>) request.get("settings"));
    Schema schema = Utils.getSchemaFromString((String) request.get("schema"));
    List<Tuple> table = tuples((List<?>) request.get("rows"), schema);
    Storage.resetData(pig).set("t", schema, table);
    try {
      pig.registerQuery((String) request.get("script"));
      List<Object> rows = new ArrayList<>();
      pig.openIterator("result").forEachRemaining(row -> rows.add(toJson(row)));
      // Asking for the schema clears the statistics.
      long shuffled = shuffledBytes();
      return Map.of("fields", described(pig.dumpSchema("result")), "rows", rows, "shuffled", shuffled);
    } finally {
      pig.shutdown();
      // The storage never lets go of it.
      table.clear();
    }
  }

  private static long shuffledBytes() {
    long bytes = 0;
    // A plan that ran with no job has statistics of another class.
    if (PigStats.get() instanceof SimplePigStats statistics) {
      for (JobStats job : statistics.getJobGraph()) {
        bytes += job.getHadoopCounters().findCounter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES).getValue();
      }
    }
    return bytes;
  }

  private static List<Object> described(Schema schema) {
    List<Object> fields = new ArrayList<>();
    for (FieldSchema field : schema == null ? List.<FieldSchema>of() : schema.getFields()) {
      fields.add(List.of(field.alias == null ? "" : field.alias, DataType.findTypeName(field.type), described(field.schema)));
    }
    return fields;
  }

  private static List<Tuple> tuples(List<?> rows, Schema schema) throws Exception {
    List<Tuple> tuples = new ArrayList<>();
    for (Object row : rows) {
      Tuple tuple = TupleFactory.getInstance().newTuple();
      for (Object value : (List<?>) row) {
        tuple.append(value == null ? null : fromJson(value, schema.getField(tuple.size())));
      }
      tuples.add(tuple);
    }
    return tuples;
  }

  private static Object fromJson(Object value, FieldSchema field) throws Exception {
    return switch (field.type) {
      case DataType.LONG -> Long.valueOf(value.toString());
      case DataType.FLOAT -> Float.valueOf(value.toString());
      case DataType.DOUBLE -> Double.valueOf(value.toString());
      case DataType.BIGINTEGER -> new BigInteger(value.toString());
      case DataType.BIGDECIMAL -> new BigDecimal(value.toString());
      case DataType.BYTEARRAY -> new DataByteArray(HexFormat.of().parseHex(value.toString()));
      case DataType.DATETIME -> {
        List<?> parts = (List<?>) value;
        yield new DateTime(((Number) parts.get(0)).longValue(), DateTimeZone.forID((String) parts.get(1)));
      }
      case DataType.TUPLE -> tuples(List.of(value), field.schema).get(0);
      case DataType.BAG -> BagFactory.getInstance().newDefaultBag(tuples((List<?>) value, field.schema.getField(0).schema));
      case DataType.MAP -> {
        Map<Object, Object> map = new HashMap<>();
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
          map.put(entry.getKey(), entry.getValue() == null ? null : fromJson(entry.getValue(), field.schema.getField(0)));
        }
        yield map;
      }
      default -> value;
    };
  }

  private static Object toJson(Object value) {
    if (value instanceof Tuple || value instanceof DataBag) {
      List<Object> parts = new ArrayList<>();
      ((Iterable<?>) value).forEach(part -> parts.add(toJson(part)));
      return parts;
    }
    if (value instanceof Map<?, ?> map) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      map.forEach((key, part) -> entries.put(key, toJson(part)));
      return entries;
    }
    return switch (DataType.findType(value)) {
      case DataType.FLOAT, DataType.DOUBLE -> String.valueOf(((Number) value).doubleValue());
      case DataType.BIGINTEGER, DataType.BIGDECIMAL -> value.toString();
      case DataType.BYTEARRAY -> HexFormat.of().formatHex(((DataByteArray) value).get());
      case DataType.DATETIME -> ((DateTime) value).getMillis();
      default -> value;
    };
  }
}
