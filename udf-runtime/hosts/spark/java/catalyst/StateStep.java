package udf.library;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.Platform;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * One step of a {@link FixedAggregate}. Its first children are the words of a state, which it copies to the library.
 *
 * <p>The expression for each word of the new state holds the same step, and Spark evaluates what they share once. The
 * result does not rest on that, since a step depends only on its children.
 */
public final class StateStep extends Expression implements Serializable {
  private static final long serialVersionUID = 1;

  public enum Kind {
    /** After the words come a guard, as for {@link AggregateCall}, and the arguments. It gives the new state's address. */
    UPDATE,
    /** The words are those of two states. It gives the new state's address. */
    MERGE,
    FINISH,
    /** Its only child is an address, and it gives the word that lies {@code words} words further on. */
    READ
  }

  private final Call call;
  private final Kind kind;
  private final int words;
  private final Seq<Expression> children;

  public StateStep(Call call, Kind kind, int words, Seq<Expression> children) {
    this.call = call;
    this.kind = kind;
    this.words = words;
    this.children = children;
  }

  @Override
  public Object eval(InternalRow input) {
    List<Expression> all = Seqs.list(children);
    if (kind == Kind.READ) {
      return Platform.getLong(null, (long) all.get(0).eval(input) + 8L * words);
    }
    Site site = call.site();
    for (int word = 0; word < words; word++) {
      Platform.putLong(null, site.stateAddress() + 8L * word, (long) all.get(word).eval(input));
    }
    if (kind == Kind.FINISH) {
      return site.finishWords();
    } else if (kind == Kind.MERGE) {
      site.mergeWords();
    } else if (all.get(words).eval(input) != null) {
      Object[] arguments = all.stream().skip(words + 1).map(argument -> argument.eval(input)).toArray();
      site.writeRow(new GenericInternalRow(arguments), site.start());
      site.updateWords();
    }
    return site.stateAddress();
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    List<Expression> all = Seqs.list(children);
    Generated code = new Generated(context);
    if (!nullable()) {
      code.add("%s = false;", result.isNull());
    }
    if (kind == Kind.READ) {
      code.add("%s = Platform.getLong(null, %s + %s);", result.value(), code.evaluate(all.get(0)).value(), 8 * words);
      return code.finish(dataType(), result);
    }
    String address = context.freshName("address");
    code.findSite(call);
    code.add("long %s = %s.stateAddress();", address, code.site);
    for (int word = 0; word < words; word++) {
      code.add("Platform.putLong(null, %s + %s, %s);", address, 8 * word, code.evaluate(all.get(word)).value());
    }
    if (kind == Kind.FINISH) {
      code.unbox(code.site + ".finishWords()", dataType(), result);
      return code.finish(dataType(), result);
    }
    code.add("%s = %s;", result.value(), address);
    if (kind == Kind.MERGE) {
      code.add("%s.mergeWords();", code.site);
    } else {
      code.add("if (%s) continue;", code.evaluate(all.get(words)).isNull());
      String puts = code.evaluateArguments(call, all.subList(words + 1, all.size()));
      code.add("%s%s.updateWords();", puts, code.site);
    }
    return code.finish(dataType(), result);
  }

  @Override
  public DataType dataType() {
    return kind == Kind.FINISH ? call.planned.result() : DataTypes.LongType;
  }

  @Override
  public boolean nullable() {
    return kind == Kind.FINISH;
  }

  @Override
  public Seq<Expression> children() {
    return children;
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new StateStep(call, kind, words, children);
  }

  private List<Object> fields() {
    return List.of(call, kind, words, children);
  }

  @Override
  public int productArity() {
    return fields().size();
  }

  @Override
  public Object productElement(int position) {
    return fields().get(position);
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof StateStep;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof StateStep same && same.fields().equals(fields());
  }
}
