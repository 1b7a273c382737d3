package udf.library;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.Block;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import scala.StringContext;

/** The Java code that one of our expressions adds to Spark's. It runs in a block that {@code continue} leaves. */
final class Generated {
  private final CodegenContext context;
  private final StringBuilder code = new StringBuilder();
  /** The variable that holds this thread's {@link Site}, after {@link #findSite}. */
  final String site;

  Generated(CodegenContext context) {
    this.context = context;
    site = context.freshName("site");
  }

  void add(String format, Object... parts) {
    code.append(format.formatted(parts)).append('\n');
  }

  void findSite(Call call) {
    add("%s %s = %s.site();", Site.class.getName(), site, context.addReferenceObj("call", call, Call.class.getName()));
  }

  /** Variables that hold an expression's value, and whether it is null. */
  record Evaluated(String type, String value, String isNull) {}

  Evaluated evaluate(Expression expression) {
    ExprCode given = expression.genCode(context);
    Evaluated held = new Evaluated(CodeGenerator.javaType(expression.dataType()), context.freshName("argument"),
        context.freshName("isNull"));
    add("%s\nboolean %s = %s;\n%s %s = %s;", given.code(), held.isNull, given.isNull(), held.type, held.value,
        given.value());
    return held;
  }

  /** Evaluates a call's arguments, and leaves the block at a strict one that is null. Gives the code that puts them. */
  String evaluateArguments(Call call, List<Expression> arguments) {
    StringBuilder puts = new StringBuilder(site + ".start();\n");
    for (int position = 0; position < arguments.size(); position++) {
      Evaluated argument = evaluate(arguments.get(position));
      String type = argument.type;
      boolean isPlain = CodeGenerator.isPrimitiveType(type) || type.equals("UTF8String") || type.equals("byte[]");
      if (call.planned.strict()[position]) {
        add("if (%s) continue;", argument.isNull);
      } else {
        puts.append("if (%s) %s.putNull(); else ".formatted(argument.isNull, site));
      }
      boolean isMonths = Codec.isMonths(arguments.get(position).dataType().typeName());
      String value = isMonths ? "Integer.valueOf(" + argument.value + ")" : argument.value;
      puts.append(site + (isPlain && !isMonths ? ".put(" : ".putObject(" + position + ", ") + value + ");\n");
    }
    return puts.toString();
  }

  /** Sets the result from a Java expression that gives it as an object, or null. */
  void unbox(String object, DataType type, ExprCode result) {
    add("Object %1$s = %2$s;\nif (%1$s != null) { %3$s = false; %4$s = (%5$s) %1$s; }", context.freshName("boxed"),
        object, result.isNull(), result.value(), CodeGenerator.boxedType(type));
  }

  /** The whole, for a result that is null until the code sets it. */
  ExprCode finish(DataType type, ExprCode result) {
    String text = "boolean %s = true;\n%s %s = %s;\ndo {\n%s} while (false);\n".formatted(result.isNull(),
        CodeGenerator.javaType(type), result.value(), CodeGenerator.defaultValue(type, false), code);
    Block block = new Block.BlockHelper(new StringContext(Seqs.of(List.of("", "")))).code(Seqs.of(List.of(text)));
    return new ExprCode(block, result.isNull(), result.value());
  }
}
