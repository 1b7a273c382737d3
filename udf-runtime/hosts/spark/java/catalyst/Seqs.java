package udf.library;

import java.util.List;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Scala's sequences to and from Java's lists. */
final class Seqs {
  private Seqs() {}

  static <T> Seq<T> of(List<? extends T> list) {
    return CollectionConverters.asScala(List.<T>copyOf(list)).toList();
  }

  static <T> List<T> list(Seq<T> seq) {
    return List.copyOf(CollectionConverters.asJava(seq));
  }
}
