package io.tablestream.deploy.internal.cli;

import static java.util.stream.Collectors.joining;

import io.tablestream.deploy.internal.print.Json;
import io.tablestream.internal.spi.Connector;
import io.tablestream.internal.spi.Target;
import io.tablestream.internal.support.Address;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    description =
        "Shows each replication into a target, and each of its tables. The exit code is 1 if one has an error or lags past its error limit, or if there is none.",
    footer = "%nExample:%n  tablestream status --to duckdb:shop.duckdb --format json")
final class StatusCommand extends Subcommand {
  private enum Format {
    TABLE,
    JSON
  }

  @Option(names = "--to", required = true, paramLabel = "ADDRESS", description = "The target.")
  private String to;

  @Option(names = "--name", paramLabel = "NAME", description = "Show only this replication.")
  private @Nullable String name;

  @Option(
      names = "--format",
      paramLabel = "table|json",
      description = "How to print it (default: table).")
  private Format format = Format.TABLE;

  @Override
  public Integer call() {
    Address address = new Address(to);
    List<Status> found;
    try (Target target = Connector.of(address).target(address, this::notice)) {
      Instant now = Instant.now();
      found =
          target.progress().stream()
              .filter(each -> name == null || each.name().equals(name))
              .map(each -> new Status(each, target.freshness(each.name()), now))
              .toList();
    }
    if (format == Format.JSON) {
      result(Json.write(Map.of("replications", found.stream().map(Status::fields).toList())));
    } else if (!found.isEmpty()) {
      result(found.stream().map(Status::text).collect(joining("\n\n")));
    }
    if (found.isEmpty()) {
      notice("The target has no replication" + (name == null ? "." : " '" + name + "'."));
    }
    boolean well = !found.isEmpty() && found.stream().allMatch(Status::isWell);
    return well ? TableStreamCommand.DONE : TableStreamCommand.FOUND_SOMETHING;
  }
}
