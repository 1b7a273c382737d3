package udf.library;

import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.aggregate.SupportsOrderingWithinGroup;

/** What Spark 4 has and Spark 3 lacks, or keeps elsewhere. */
final class Release {
  interface WithinGroup extends SupportsOrderingWithinGroup {}

  private Release() {}

  static SparkSessionExtensions extensions(SparkSession session) {
    return ((org.apache.spark.sql.classic.SparkSession) session).extensions();
  }

  static void injectImplicitLateral(SparkSessionExtensions extensions) {
    extensions.injectHintResolutionRule(ImplicitLateral::new);
  }
}
