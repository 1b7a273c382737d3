package udf.library;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;

/** A call, as {@code request.rs} is asked about it. {@code constants} are the arguments of its DEFINE. */
record Request(String function, List<String> constants, List<Shape> arguments) {
  static final String HOST = "pig";

  /** {@code appended} follows each row's arguments. */
  record Plan(boolean isTry, byte[] appended, Shape result) {}

  static String hexadecimal(String text) {
    return HexFormat.of().formatHex(text.getBytes(UTF_8));
  }

  static String text(String hexadecimal) {
    return new String(HexFormat.of().parseHex(hexadecimal), UTF_8);
  }

  String words() {
    StringBuilder words = new StringBuilder(function).append(' ').append(constants.size());
    constants.forEach(constant -> words.append(' ').append(hexadecimal(constant)));
    return words.append(' ').append(Shape.words(arguments)).toString();
  }

  Plan plan() {
    Iterator<String> reply = List.of(describe("plan").split(" ")).iterator();
    return new Plan(Boolean.parseBoolean(reply.next()), HexFormat.of().parseHex(reply.next()), Shape.parse(reply));
  }

  /** The lines of {@code table.rs}. */
  List<String> table() {
    return describe("table").lines().toList();
  }

  private String describe(String question) {
    Native.load();
    return Native.describe(HOST, question + " " + words());
  }
}
