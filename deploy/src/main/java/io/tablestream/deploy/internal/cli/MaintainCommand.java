package io.tablestream.deploy.internal.cli;

import io.tablestream.deploy.internal.launcher.ExitCode;
import io.tablestream.sql.internal.session.Session;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.configuration.Configuration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "maintain",
    description = {
      "Releases the log that no stream and no retention needs.",
      "Every statement does so for its location; this is for a scheduler."
    },
    footer = "%nExample:%n  tablestream maintain --catalog postgresql://app@db2/catalog")
final class MaintainCommand extends Subcommand {
  @Mixin private CatalogOption catalog;

  @Override
  public Integer call() {
    AtomicBoolean any = new AtomicBoolean();
    try (Session session = new Session(catalog.site(), new Configuration(), this::notice)) {
      session.maintain(
          line -> {
            any.set(true);
            result(line);
          });
    }
    if (!any.get()) {
      notice("No location of this catalog holds any log back.");
    }
    return ExitCode.DONE;
  }
}
