package udf.library;

/** A value of Pig's that cannot cross. It is the row's error, so a {@code try_} form gives null. */
final class Misfit extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The cause never shows the value, which may be a secret. */
  Misfit(String cause) {
    super(cause, null, false, false);
  }
}
