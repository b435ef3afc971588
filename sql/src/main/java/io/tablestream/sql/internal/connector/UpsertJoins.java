package io.tablestream.sql.internal.connector;

import io.tablestream.TableName;
import io.tablestream.internal.support.Fatal;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;

/**
 * Finds a join that Flink has planned wrongly. Where a sink takes upserts, a side that is joined by
 * its key gets no old rows. If an update then fails a condition beside the keys' equality, the join
 * emits nothing, and the row that it emitted before stays.
 *
 * <p>A sink is not shown the plan, so this reads the operators' descriptions.
 */
final class UpsertJoins {
  private static final String BY_KEY = "JoinKeyContainsUniqueKey";

  private static final Pattern JOIN =
      Pattern.compile(
          "(?s)(?:\\[\\d+]:)?Join\\(.*?where=\\[(.*?)], select=.*leftInputSpec=\\[(\\w+)], rightInputSpec=\\[(\\w+)]");

  /** The steps that ask for old rows only if the step after them does. */
  private static final Pattern PASSING =
      Pattern.compile(
          "(?:\\[\\d+]:)?(?:Calc|Constraint|Correlate|MiniBatchAssigner|StreamRecordTimestamp)");

  private static final String COLUMN = "(?![\\d'-]|_UTF)[^()]+?";
  private static final Pattern EQUALITIES =
      Pattern.compile(
          "\\(%1$s = %1$s\\)|IS NOT DISTINCT FROM\\(%1$s, %1$s\\)|AND|[() ]".formatted(COLUMN));

  private UpsertJoins() {}

  /**
   * Checks the steps before a sink that takes upserts. Where its key is not the query's, the step
   * that puts the changes in order asks for old rows, and so ends the search.
   */
  static void requireEqualitiesOnly(Transformation<?> step, TableName target) {
    String description = Objects.requireNonNullElse(step.getDescription(), step.getName());
    Matcher join = JOIN.matcher(description);
    if (join.lookingAt()) {
      List<String> sides = List.of(join.group(2), join.group(3));
      if (sides.contains(BY_KEY) && !EQUALITIES.matcher(join.group(1)).replaceAll("").isEmpty()) {
        throw new Fatal(
            "Flink would not retract a row that stops meeting the join's condition %s, so %s would keep old rows."
                .formatted(join.group(1), target),
            "Declare the sink's table without a primary key, or join by equal columns alone.");
      }
      for (int side = 0; side < sides.size(); side++) {
        if (sides.get(side).equals(BY_KEY)) {
          requireEqualitiesOnly(step.getInputs().get(side), target);
        }
      }
    } else if (step instanceof PartitionTransformation
        || step instanceof UnionTransformation
        || PASSING.matcher(description).lookingAt()) {
      step.getInputs().forEach(input -> requireEqualitiesOnly(input, target));
    }
  }
}
