package udf.library;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** A scalar function, or a table function as an array of its rows. */
public final class ScalarCall extends CallExpression implements UserDefinedExpression {
  private static final long serialVersionUID = 1;

  public ScalarCall(Call call, Seq<Expression> children) {
    super(call, children);
  }

  @Override
  ScalarCall withCall(Call call) {
    return new ScalarCall(call, children());
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new ScalarCall(call, children);
  }

  @Override
  public String name() {
    return call.name;
  }

  @Override
  public DataType dataType() {
    return call.planned.result();
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public boolean foldable() {
    return deterministic() && children().forall(Expression::foldable);
  }

  @Override
  public Object eval(InternalRow input) {
    InternalRow arguments = arguments(input);
    return arguments == null ? null : call.site().evaluate(arguments);
  }

  /** Every argument is evaluated before any is put, since one may be this same call. */
  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    Generated code = new Generated(context);
    String puts = code.evaluateArguments(call, List.of(passed)), type = CodeGenerator.javaType(dataType());
    code.findSite(call);
    code.add("%s", puts);
    if (CodeGenerator.isPrimitiveType(type)) {
      String value = switch (type) {
        case "boolean" -> "%s.word != 0";
        case "float", "double" -> "(" + type + ") Double.longBitsToDouble(%s.word)";
        default -> "(" + type + ") %s.word";
      };
      code.add("%s = !%s.evaluateWord();\n%s = %s;", result.isNull(), code.site, result.value(), value.formatted(code.site));
    } else {
      code.unbox(code.site + ".evaluate()", dataType(), result);
    }
    return code.finish(dataType(), result);
  }
}
