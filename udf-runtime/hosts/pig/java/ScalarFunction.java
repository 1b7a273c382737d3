package udf.library;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.backend.executionengine.ExecException;
import org.apache.pig.builtin.Nondeterministic;
import org.apache.pig.data.Tuple;

/** A scalar. It is planned again for each scale and zone that its arguments come in. */
public abstract class ScalarFunction extends Function {
  private static final int MOST_SITES = 256;

  private final Map<List<Shape>, Site> sites = new HashMap<>();
  private List<Shape> declared;
  /** Null if the arguments' shapes vary. */
  private Site only;

  protected ScalarFunction(String... constants) {
    super(constants);
  }

  @Override
  final boolean isAggregate() {
    return false;
  }

  @Override
  public final boolean allowCompileTimeCalculation() {
    return !getClass().isAnnotationPresent(Nondeterministic.class);
  }

  @Override
  public Object exec(Tuple row) throws ExecException {
    Site site = only;
    try {
      if (site == null) {
        site = siteFor(row);
      }
      site.clear();
      site.writeRow(row, site);
      return site.evaluate();
    } catch (RuntimeException error) {
      if (error instanceof Misfit && site != null && site.isTry) {
        return null;
      }
      throw failure(error);
    }
  }

  private Site siteFor(Tuple row) throws ExecException {
    if (declared == null) {
      declared = request(getInputSchema(), false).arguments();
    }
    List<Shape> shapes = new ArrayList<>(declared);
    for (int position = 0; position < shapes.size() && position < row.size(); position++) {
      shapes.set(position, shapes.get(position).like(row.get(position)));
    }
    Site site = sites.get(shapes);
    if (site == null) {
      if (sites.size() == MOST_SITES) {
        finish();
      }
      site = new Site(new Request(function, constants, shapes), false);
      sites.put(shapes, site);
      only = declared.stream().anyMatch(Shape::varies) ? null : site;
    }
    return site;
  }

  @Override
  public final void finish() {
    sites.values().forEach(Site::close);
    sites.clear();
    only = null;
  }
}
