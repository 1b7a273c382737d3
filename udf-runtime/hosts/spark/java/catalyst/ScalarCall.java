package udf.library;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.codegen.Block;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import scala.StringContext;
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
    String site = context.freshName("site"), boxed = context.freshName("boxed");
    StringBuilder arguments = new StringBuilder(), puts = new StringBuilder();
    for (int position = 0; position < passed.length; position++) {
      ExprCode argument = passed[position].genCode(context);
      String type = CodeGenerator.javaType(passed[position].dataType());
      String value = context.freshName("argument"), isNull = context.freshName("isNull");
      arguments.append("%s\nboolean %s = %s;\n%s %s = %s;\n".formatted(argument.code(), isNull, argument.isNull(), type,
          value, argument.value()));
      boolean isPlain = CodeGenerator.isPrimitiveType(type) || type.equals("UTF8String") || type.equals("byte[]");
      String put = site + (isPlain ? ".put(" : ".putObject(" + position + ", ") + value + ");\n";
      if (call.planned.strict()[position]) {
        arguments.append("if (%s) continue;\n".formatted(isNull));
        puts.append(put);
      } else {
        puts.append("if (%s) %s.putNull(); else %s".formatted(isNull, site, put));
      }
    }
    String code = """
        boolean %1$s = true;
        %2$s %3$s = %4$s;
        do {
          %5$s
          %6$s %7$s = %8$s.site().start();
          %9$s
          Object %10$s = %7$s.evaluate();
          if (%10$s != null) {
            %1$s = false;
            %3$s = (%11$s) %10$s;
          }
        } while (false);
        """.formatted(result.isNull(), CodeGenerator.javaType(dataType()), result.value(),
        CodeGenerator.defaultValue(dataType(), false), arguments, Site.class.getName(), site,
        context.addReferenceObj("call", call, Call.class.getName()), puts, boxed, CodeGenerator.boxedType(dataType()));
    Block block = new Block.BlockHelper(new StringContext(Seqs.of(List.of("", "")))).code(Seqs.of(List.of(code)));
    return new ExprCode(block, result.isNull(), result.value());
  }
}
