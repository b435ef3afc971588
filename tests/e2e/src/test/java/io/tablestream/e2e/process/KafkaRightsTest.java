package io.tablestream.e2e.process;

import static io.tablestream.testkit.KafkaServer.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tablestream.jobs.Replication;
import io.tablestream.testkit.KafkaServer;
import io.tablestream.testkit.MiniFlink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.utils.SecurityUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The ACLs of docs/security.md are enough, and {@code check} names each that is missing. */
class KafkaRightsTest {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();

  private final KafkaServer kafka = KafkaServer.shared();
  private final String topic = kafka.newName();
  private final String prefix = kafka.newName();
  private final List<String> notices = new CopyOnWriteArrayList<>();
  private final List<AclBinding> ofSource = documented("Kafka as a source");
  private final List<AclBinding> ofTarget = documented("Kafka as a target");
  private final String guest = kafka.secureUrl("guest", KafkaServer.PASSWORD);

  /** Reads the lines of kafka-acls.sh, which is not among the broker's jars. */
  private List<AclBinding> documented(String heading) {
    SecurityPage page =
        new SecurityPage(
            Map.of("reader", "guest", "writer", "guest", "orders", topic, "copy", prefix));
    List<AclBinding> all = new ArrayList<>();
    for (String line : page.statements(heading)) {
      String kind = values("--(topic|group|transactional-id) ", line).get(0);
      ResourcePattern on =
          new ResourcePattern(
              ResourceType.fromString(kind.replace('-', '_')),
              values("--" + kind + " (\\S+)", line).get(0),
              line.contains("-type prefixed") ? PatternType.PREFIXED : PatternType.LITERAL);
      String user = values("--add --allow-principal (\\S+)", line).get(0);
      for (String name : values("--operation (\\w+)", line)) {
        AclOperation right = SecurityUtils.operation(name);
        all.add(
            new AclBinding(on, new AccessControlEntry(user, "*", right, AclPermissionType.ALLOW)));
      }
    }
    return all;
  }

  private static List<String> values(String regex, String line) {
    return Pattern.compile(regex).matcher(line).results().map(found -> found.group(1)).toList();
  }

  @BeforeEach
  void grant() {
    kafka.create(topic, 1, Map.of("cleanup.policy", "compact"));
    kafka.produce(topic, "a", "{\"k\":\"a\",\"n\":1}");
    get(kafka.admin().createAcls(ofSource).all());
    get(kafka.admin().createAcls(ofTarget).all());
    eventually(() -> assertThat(replication("default").check()).isEmpty());
  }

  @AfterEach
  void revoke() {
    ofSource.forEach(this::revoke);
    ofTarget.forEach(this::revoke);
  }

  private void revoke(AclBinding right) {
    get(kafka.admin().deleteAcls(List.of(right.toFilter())).all());
  }

  private Replication replication(String name) {
    return MiniFlink.replication(guest + "&key=k", guest + "&format=upsert&prefix=" + prefix)
        .tables(topic)
        .name(name)
        .onNotice(notices::add)
        .once()
        .build();
  }

  /** A broker learns of an ACL a moment after the controller. */
  private static void eventually(Runnable assertions) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(assertions::run);
  }

  @Test
  void theyAreEnoughToCopyATopicIntoAnotherAndToDropThat() {
    replication("default").run();
    kafka.produce(topic, "a", null);
    replication("default").run();
    replication("default").drop();

    assertThat(kafka.readText(prefix + "." + topic))
        .containsExactly("{\"k\":\"a\"}={\"k\":\"a\",\"n\":1}", "{\"k\":\"a\"}=null");
    assertThat(get(kafka.admin().listTopics().names()))
        .filteredOn(name -> name.startsWith(prefix))
        .hasSize(1);
    assertThat(notices).noneMatch(notice -> notice.contains("right"));
  }

  @Test
  @Tag("soak")
  void eachThatIsMissingIsNamed() {
    List<AclBinding> all = new ArrayList<>(ofSource);
    all.addAll(ofTarget);
    all.removeIf(right -> right.pattern().resourceType() == ResourceType.GROUP);
    for (AclBinding right : ofTarget) {
      if (List.of(AclOperation.CREATE, AclOperation.DESCRIBE_CONFIGS)
          .contains(right.entry().operation())) {
        assertNamed(right);
      }
    }
    replication("default").run();
    all.removeIf(right -> right.entry().operation() == AclOperation.CREATE);
    all.forEach(this::assertNamed);

    ofSource.stream().filter(right -> !all.contains(right)).forEach(this::revoke);
    kafka.produce(topic, "a", null);
    replication("default").run();
    assertThat(kafka.readText(prefix + "." + topic)).hasSize(2);
  }

  private void assertNamed(AclBinding right) {
    String name = SecurityUtils.operationName(right.entry().operation());
    String on = Pattern.quote(right.pattern().name());
    revoke(right);
    eventually(
        () -> {
          notices.clear();
          notices.addAll(replication("default").check());
          assertThat(String.join("\n", notices))
              .as("without %s", right)
              .containsPattern(
                  "(?s)%2$s\\S* --operation %1$s\\b|%2$s.*lacks a right.* %1$s on "
                      .formatted(name, on));
        });
    get(kafka.admin().createAcls(List.of(right)).all());
    eventually(() -> assertThat(replication("default").check()).isEmpty());
  }
}
