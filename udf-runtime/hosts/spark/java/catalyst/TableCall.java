package udf.library;

import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Generator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.Enumeration;
import scala.collection.AbstractIterator;
import scala.collection.IterableOnce;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** A table function in FROM. It stays out of generated code, which would buffer all its rows before a limit saw one. */
public final class TableCall extends CallExpression implements Generator, CodegenFallback {
  private static final long serialVersionUID = 1;

  private final StructType columns;
  private Seq<Enumeration.Value> patterns;

  public TableCall(Call call, Seq<Expression> children, StructType columns) {
    super(call, children);
    this.columns = columns;
    Generator.$init$(this);
  }

  @Override
  TableCall withCall(Call call) {
    return new TableCall(call, children(), columns);
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new TableCall(call, children, columns);
  }

  @Override
  public IterableOnce<InternalRow> eval(InternalRow input) {
    Rows rows = new Rows();
    InternalRow arguments = arguments(input);
    if (arguments != null) {
      rows.site = call.site();
      rows.cursor = rows.site.firstRows(arguments, rows.ready);
    }
    return rows;
  }

  private static final class Rows extends AbstractIterator<InternalRow> {
    final Queue<InternalRow> ready = new ArrayDeque<>();
    Site site;
    long cursor;

    @Override
    public boolean hasNext() {
      if (ready.isEmpty() && cursor != 0) {
        // A Python worker's input may be read by a thread that outlives the task.
        if (site.owner != Thread.currentThread()) {
          throw new IllegalStateException(site.function() + " failed: its rows were read outside their task");
        }
        cursor = site.moreRows(cursor, ready);
      }
      return !ready.isEmpty();
    }

    @Override
    public InternalRow next() {
      hasNext();
      return ready.remove();
    }
  }

  @Override
  public StructType elementSchema() {
    return columns;
  }

  @Override
  public DataType dataType() {
    return Generator.super.dataType();
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    return CodegenFallback.super.doGenCode(context, result);
  }

  @Override
  public Seq<Enumeration.Value> nodePatterns() {
    return patterns;
  }

  /** How a Scala trait sets its field. */
  @Override
  public void org$apache$spark$sql$catalyst$expressions$Generator$_setter_$nodePatterns_$eq(
      Seq<Enumeration.Value> patterns) {
    this.patterns = patterns;
  }

  @Override
  public int productArity() {
    return 3;
  }

  @Override
  public Object productElement(int position) {
    return position == 2 ? columns : super.productElement(position);
  }
}
