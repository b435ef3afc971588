package io.tablestream.deploy.internal.cli;

import io.tablestream.internal.support.Names;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say which replication is meant. */
final class Ends {
  @Mixin SettingsOption file;

  @Option(
      names = "--from",
      required = true,
      paramLabel = "ADDRESS",
      description =
          "The source: postgresql://user@host:5432/db.%n$${env:NAME} or $${file:PATH} may stand for any part.")
  String from;

  @Option(
      names = "--to",
      required = true,
      paramLabel = "ADDRESS",
      description = "The target: postgresql://user@host:5432/db,%nor duckdb:PATH.")
  String to;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "Tells replications into one database apart (default: default).")
  String name = Names.DEFAULT;
}
