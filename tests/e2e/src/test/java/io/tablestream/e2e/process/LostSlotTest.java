package io.tablestream.e2e.process;

import static io.tablestream.e2e.process.Messages.assertOneError;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tablestream.testkit.MiniFlink;
import io.tablestream.testkit.PostgresServer;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The source's log no longer holds the position. A run must never jump over the gap. */
class LostSlotTest {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();

  @Test
  void aDroppedSlotStopsTheRunUntilAReload() {
    try (Shop shop = new Shop()) {
      String slot = loadAndThenChange(shop);
      shop.source.rows("SELECT pg_drop_replication_slot(?)", slot);

      assertStopsUntilReloaded(shop, "its slot " + slot + " is gone");
    }
  }

  @Test
  void aSlotThatWasMadeAnewStopsTheRunUntilAReload() {
    try (Shop shop = new Shop()) {
      String slot = loadAndThenChange(shop);
      shop.source.rows("SELECT pg_drop_replication_slot(?)", slot);
      shop.source.rows("SELECT pg_create_logical_replication_slot(?, 'pgoutput')", slot);

      assertStopsUntilReloaded(shop, "its slot " + slot + " was made anew");
    }
  }

  @Test
  @Tag("soak")
  void aSlotThatTheServerHasInvalidatedStopsTheRunUntilAReload() {
    try (PostgresServer server = PostgresServer.start(Map.of("max_slot_wal_keep_size", "16MB"));
        Shop shop = new Shop(server)) {
      String slot = loadAndThenChange(shop);
      await()
          .atMost(Duration.ofMinutes(2))
          .until(
              () -> {
                shop.source.execute(
                    "UPDATE items SET price = price + 1", "SELECT pg_switch_wal()", "CHECKPOINT");
                return "lost"
                    .equals(shop.source.value("SELECT wal_status FROM pg_replication_slots"));
              });

      assertStopsUntilReloaded(shop, "has invalidated its slot " + slot);
    }
  }

  private static String loadAndThenChange(Shop shop) {
    shop.once().assertSuccess();
    shop.source.execute("DELETE FROM items WHERE id = 1", "INSERT INTO items VALUES (4, 40)");
    return shop.slotsAndPublications().get(0);
  }

  private static void assertStopsUntilReloaded(Shop shop, String reason) {
    assertOneError(shop.once(), reason, "--reload '*.*'");
    assertThat(shop.check().assertCode(1).stdout()).contains(reason);
    assertThat(shop.target.value("SELECT array_agg(id ORDER BY id) FROM items"))
        .isEqualTo("{1,2,3}");

    shop.once("--reload", "*.*").assertSuccess();
    shop.assertCopied();

    shop.source.execute("INSERT INTO items VALUES (5, 50)");
    shop.once().assertSuccess();
    shop.assertCopied();
  }
}
