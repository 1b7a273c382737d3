package udf.library;

import java.util.List;
import java.util.function.Function;
import scala.PartialFunction;
import scala.collection.JavaConverters;
import scala.collection.immutable.Seq;
import scala.runtime.AbstractPartialFunction;

/** Scala's sequences and functions to and from Java's, by means that Scala 2.12 has too. */
final class Seqs {
  private Seqs() {}

  static <T> Seq<T> of(List<? extends T> list) {
    return JavaConverters.asScalaBuffer(List.<T>copyOf(list)).toList();
  }

  static <T> List<T> list(Seq<T> seq) {
    return List.copyOf(JavaConverters.seqAsJavaList(seq));
  }

  /** A rule for every node of a tree. */
  static <T> PartialFunction<T, T> everywhere(Function<T, T> rule) {
    return new AbstractPartialFunction<T, T>() {
      @Override
      public boolean isDefinedAt(T node) {
        return true;
      }

      @Override
      public T apply(T node) {
        return rule.apply(node);
      }
    };
  }
}
