package udf.library;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.BooleanSupplier;

/** The native library in this jar. {@code natives.rs} implements the methods, whose errors are runtime exceptions. */
final class Native {
  private static boolean isLoaded;

  /** Whether the engine wants this thread's task to stop. */
  static volatile BooleanSupplier isCancelled = () -> false;

  private Native() {}

  /** A function that waits asks this now and then. */
  private static boolean isInterrupted() {
    return Thread.currentThread().isInterrupted() || isCancelled.getAsBoolean();
  }

  static native String describe(String host, String request);

  static native long open(String host, String request, int mostBytes, String tooLarge);

  static native void close(long call);

  static native long run(long call, int step, long input, int length);

  /** Not a static initialiser, whose failure would be told once and is fatal to the engine. */
  static synchronized void load() {
    if (isLoaded) {
      return;
    }
    String library = "the library " + Native.class.getPackageName();
    try (InputStream platforms = resource("platforms")) {
      String builtFor = new String(platforms.readAllBytes(), StandardCharsets.UTF_8);
      if (!List.of(builtFor.split(", ")).contains(platform())) {
        throw new IllegalStateException(library + " was built for " + builtFor + ", but this JVM runs on " + platform()
            + "; run `udf build` with a `--target` for each platform");
      }
      extractAndLoad();
    } catch (IOException | UnsatisfiedLinkError error) {
      throw new IllegalStateException(library + " could not be loaded: " + error);
    }
    isLoaded = true;
  }

  /** Each class loader needs a file of its own. */
  private static void extractAndLoad() throws IOException {
    Path folder = Files.createTempDirectory("udf");
    Path file = folder.resolve(System.mapLibraryName(Native.class.getPackageName()));
    try (InputStream code = resource(platform())) {
      Files.copy(code, file);
      System.load(file.toAbsolutePath().toString());
    } finally {
      // Windows keeps a loaded file.
      if (!file.toFile().delete() | !folder.toFile().delete()) {
        folder.toFile().deleteOnExit();
        file.toFile().deleteOnExit();
      }
    }
  }

  private static InputStream resource(String name) throws IOException {
    InputStream stream = Native.class.getResourceAsStream("native/" + name);
    if (stream == null) {
      throw new IOException("its jar has no native/" + name);
    }
    return stream;
  }

  /** In Rust's words, such as {@code linux-x86_64}. */
  private static String platform() {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ")[0];
    String processor = System.getProperty("os.arch");
    return (system.equals("mac") ? "macos" : system) + "-" + (processor.equals("amd64") ? "x86_64" : processor);
  }
}
