package udf.library;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.types.DataType;

/** A call whose overload has been chosen. It travels to executors, where each thread binds it again. */
public abstract class Call implements BoundFunction {
  private static final long serialVersionUID = 1;

  /** What analysis settled. The request is all that the native library needs to settle it again. */
  record Planned(String name, String request, DataType[] arguments, DataType result, boolean isDeterministic)
      implements Serializable {}

  private final Planned planned;
  private transient Site last;
  private transient Map<Thread, Site> sites;

  Call(Planned planned) {
    this.planned = planned;
  }

  /** This thread's own site. */
  final Site site() {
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

  @Override
  public final String name() {
    return planned.name();
  }

  @Override
  public final String canonicalName() {
    return getClass().getPackageName() + planned.request();
  }

  @Override
  public final DataType[] inputTypes() {
    return planned.arguments().clone();
  }

  @Override
  public final DataType resultType() {
    return planned.result();
  }

  @Override
  public final boolean isDeterministic() {
    return planned.isDeterministic();
  }

  /** Spark matches a selected expression with a grouping expression by this. */
  @Override
  public final boolean equals(Object other) {
    return other instanceof Call call && call.planned.request().equals(planned.request());
  }

  @Override
  public final int hashCode() {
    return planned.request().hashCode();
  }

  @Override
  public final String toString() {
    return name();
  }
}
