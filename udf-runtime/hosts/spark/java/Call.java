package udf.library;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.types.DataType;

/** A call whose overload has been chosen. It travels to executors, where each thread binds it again. */
public final class Call implements Serializable, NativeCall.Source {
  private static final long serialVersionUID = 2;

  /**
   * What analysis settled.
   *
   * @param request all that the native library needs to settle it again
   * @param passed how many arguments are passed with each row; the rest are constants that the request holds
   * @param strict for each argument, whether a null there makes the result null
   */
  record Planned(String function, String request, DataType[] arguments, int passed, boolean[] strict, DataType result,
      boolean isAggregate, boolean isVolatile) implements Serializable {}

  final Planned planned;
  /** As a query shows it. */
  final String name;
  /** Calls that differ in this are never taken for each other. */
  final long serial;
  private transient Site last;
  private transient Map<Thread, Site> sites;

  Call(Planned planned, String name, long serial) {
    this.planned = planned;
    this.name = name;
    this.serial = serial;
  }

  /** This thread's own site. */
  @Override
  public Site site() {
    Site site = last;
    return site != null && site.owner == Thread.currentThread() ? site : switchSite();
  }

  private synchronized Site switchSite() {
    if (sites == null) {
      sites = new HashMap<>();
    }
    Site site = sites.get(Thread.currentThread());
    if (site == null || site.owner == null) {
      site = new Site(planned);
      sites.put(Thread.currentThread(), site);
    }
    last = site;
    return site;
  }

  /** Spark matches a selected expression with a grouping expression by this. */
  @Override
  public boolean equals(Object other) {
    return other instanceof Call call && call.serial == serial && call.planned.request().equals(planned.request());
  }

  @Override
  public int hashCode() {
    return planned.request().hashCode();
  }

  @Override
  public String toString() {
    return name;
  }
}
