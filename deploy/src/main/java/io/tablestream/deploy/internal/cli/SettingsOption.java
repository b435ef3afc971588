package io.tablestream.deploy.internal.cli;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that names a settings file. {@link Settings#expand} has read it before the parse. */
final class SettingsOption {
  static final String NAME = "--file";

  /** A file, and what it says of single tables. */
  record Named(Path path, List<Settings.OfTable> tables) {}

  @Option(
      names = {"-f", NAME},
      paramLabel = "FILE",
      description = "A YAML file with the options of replicate. Flags override it.")
  private @Nullable Named file;

  static Named unread(String path) {
    return new Named(Path.of(path), List.of());
  }

  List<Settings.OfTable> tables() {
    return file == null ? List.of() : file.tables();
  }
}
