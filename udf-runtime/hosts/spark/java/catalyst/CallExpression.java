package udf.library;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.TypeCheckResult;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.ImplicitCastInputTypes;
import org.apache.spark.sql.types.AbstractDataType;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;

/** What a scalar and a table function share, most of which Scala would write for a case class. */
public abstract class CallExpression extends Expression implements ImplicitCastInputTypes, Serializable {
  private static final long serialVersionUID = 1;

  final Call call;
  private final Seq<Expression> children;
  /** Those that are passed with each row. */
  final Expression[] passed;

  CallExpression(Call call, Seq<Expression> children) {
    this.call = call;
    this.children = children;
    passed = Seqs.list(children).subList(0, call.planned.passed()).toArray(Expression[]::new);
  }

  abstract CallExpression withCall(Call call);

  /** The arguments for a row, or null if a strict one is null. */
  final InternalRow arguments(InternalRow input) {
    Object[] values = new Object[passed.length];
    for (int position = 0; position < passed.length; position++) {
      values[position] = passed[position].eval(input);
      if (values[position] == null && call.planned.strict()[position]) {
        return null;
      }
    }
    return new GenericInternalRow(values);
  }

  @Override
  public final Seq<Expression> children() {
    return children;
  }

  @Override
  public final boolean deterministic() {
    return !call.planned.isVolatile() && super.deterministic();
  }

  /** The native library reads the arguments as these types, whatever a later rule makes of them. */
  @Override
  public final Seq<AbstractDataType> inputTypes() {
    return Seqs.of(List.of(call.planned.arguments()));
  }

  @Override
  public final TypeCheckResult checkInputDataTypes() {
    return ImplicitCastInputTypes.super.checkInputDataTypes();
  }

  @Override
  public final String prettyName() {
    return call.name;
  }

  @Override
  public final Iterator<Object> stringArgs() {
    return Seqs.<Object>of(List.of(children)).iterator();
  }

  @Override
  public int productArity() {
    return 2;
  }

  @Override
  public Object productElement(int position) {
    return position == 0 ? call : children;
  }

  @Override
  public final boolean canEqual(Object other) {
    return other != null && other.getClass() == getClass();
  }

  @Override
  public final boolean equals(Object other) {
    return canEqual(other) && other instanceof CallExpression same && same.call.equals(call)
        && same.children.equals(children);
  }
}
