package io.tablestream.kafka.internal;

import io.tablestream.internal.support.Problem;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.acl.AclOperation;

/** Names a right that the user lacks, with the command that grants it. */
public record Acls(Brokers brokers) {
  /** Returns a problem for each of some rights that a topic's description does not show. */
  public List<Problem> lacking(TopicDescription topic, AclOperation... needed) {
    Set<AclOperation> granted = topic.authorizedOperations();
    return Arrays.stream(needed)
        .filter(each -> granted != null && !granted.contains(each))
        .map(each -> lacks(each, "topic", topic.name()))
        .toList();
  }

  /** Takes the kind of resource as kafka-acls.sh spells it. */
  public Problem lacks(AclOperation operation, String kind, String name) {
    return new Problem(
        "The user lacks the right %s on the %s %s."
            .formatted(spell(operation), kind.replace('-', ' '), name),
        grant(operation, kind, name));
  }

  public String grant(AclOperation operation, String kind, String name) {
    return "kafka-acls.sh --bootstrap-server HOST:PORT --add --allow-principal User:%s --%s %s --operation %s"
        .formatted(brokers.parameters().getOrDefault("user", "NAME"), kind, name, spell(operation));
  }

  private static String spell(AclOperation operation) {
    return Arrays.stream(operation.name().split("_", -1))
        .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
        .collect(Collectors.joining());
  }
}
