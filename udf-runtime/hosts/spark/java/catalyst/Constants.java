package udf.library;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.RuntimeReplaceable;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.StringType;

/** The values of arguments that analysis can know. Any other argument is passed as a column, which always works. */
final class Constants {
  /** A constant travels in the plan of every task. */
  private static final int MOST_BYTES = 1 << 20;

  private Constants() {}

  /** The bytes of the argument's value, or null. */
  static byte[] of(Expression argument) {
    try {
      Expression plain = argument.references().isEmpty() ? replaced(argument) : argument;
      if (!plain.foldable() || plain.containsPattern(TreePattern.CURRENT_LIKE()) || plain.exists(Constants::isToday)) {
        return null;
      }
      Writer bytes = new Writer() {
        @Override
        String function() {
          return argument.prettyName();
        }
      };
      Object value = plain.freshCopyIfContainsStatefulExpression().eval(InternalRow.empty());
      new Codec(argument.dataType()).write(new GenericInternalRow(new Object[] {value}), 0, bytes);
      return bytes.length() <= MOST_BYTES ? bytes.toBytes() : null;
    } catch (Exception failure) {
      // It fails again for the first row that reaches it, if any does.
      return null;
    }
  }

  private static Expression replaced(Expression expression) {
    return expression instanceof RuntimeReplaceable stand ? replaced(stand.replacement())
        : expression.mapChildren(Constants::replaced);
  }

  /** Whether it may be a cast of a word such as {@code 'today'}, which only the optimiser reads. */
  private static boolean isToday(Expression expression) {
    return expression instanceof Cast cast && cast.child().dataType() instanceof StringType
        && cast.dataType() instanceof DatetimeType && cast.eval(InternalRow.empty()) == null;
  }
}
