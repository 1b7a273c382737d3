package udf.library;

import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import scala.collection.immutable.Seq;

/** Stands in Spark 3 for the class of this name in {@code spark4}. */
final class Release {
  /** Nothing calls these: this Spark parses WITHIN GROUP only after its own percentiles. */
  interface WithinGroup {
    AggregateFunction withOrderingWithinGroup(Seq<SortOrder> order);

    boolean orderingFilled();

    boolean isOrderingMandatory();

    boolean isDistinctSupported();
  }

  private Release() {}

  static SparkSessionExtensions extensions(SparkSession session) {
    return session.extensions();
  }

  static void injectImplicitLateral(SparkSessionExtensions extensions) {
    extensions.injectResolutionRule(ImplicitLateral::new);
  }
}
