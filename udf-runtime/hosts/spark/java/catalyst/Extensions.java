package udf.library;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/** Spark finds this in the jar's list of services when it makes a session, so it needs no setting. */
public final class Extensions implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    if (Internals.LOADED.isPresent()) {
      Names.addTo(extensions);
    }
    return BoxedUnit.UNIT;
  }
}
