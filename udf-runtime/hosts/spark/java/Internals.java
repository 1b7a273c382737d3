package udf.library;

import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.slf4j.LoggerFactory;

/**
 * What the classes in the folder {@code catalyst} add to the catalog. They use Spark's internals, so they may not link
 * with the Spark that runs them, and they are left out of a jar if they do not compile with the one that built it.
 */
interface Internals {
  Optional<Internals> LOADED = load(Internals.class, "CatalystInternals");

  /** Lets the session call each function as {@code namespace_name}. */
  void addNames(SparkSession session);

  /** The same for the sessions that {@code newSession} will make from it. */
  void addNamesToNewSessions(SparkSession session);

  /** The function in a form that builds expressions of our own, if this Spark has one. */
  UnboundFunction withExpressions(Overloads function);

  static <T> Optional<T> load(Class<T> type, String name) {
    String library = Internals.class.getPackageName();
    try {
      return Optional.of(type.cast(Class.forName(library + "." + name).getDeclaredConstructor().newInstance()));
    } catch (ReflectiveOperationException | LinkageError error) {
      String message = "{} uses the plain catalog interface, since its class {} does not fit this Spark: {}";
      LoggerFactory.getLogger(Internals.class)
          .warn(message, library, name, String.valueOf(error.getCause() == null ? error : error.getCause()));
      return Optional.empty();
    }
  }
}
