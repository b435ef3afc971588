package io.tablestream.testkit.contract;

import static java.util.Objects.requireNonNull;

import io.tablestream.testkit.FailurePoints;
import io.tablestream.testkit.MiniFlink;
import java.nio.file.Path;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What every target must do with the changes of a PostgreSQL source. */
@Timeout(300)
public abstract class ChangeContract
    implements SequenceRules, NameRules, RecoveryRules, ValueRules, RandomRules {
  @RegisterExtension static final MiniClusterExtension FLINK = MiniFlink.cluster();

  @RegisterExtension final FailurePoints failures = new FailurePoints();

  private @Nullable Rig rig;

  /** Returns an empty target. It may keep files in the directory. */
  protected abstract CopyFixture newTarget(Path directory);

  @BeforeEach
  final void openRig(@TempDir Path directory) {
    rig = new Rig(newTarget(directory));
  }

  @AfterEach
  final void closeRig() {
    rig().close();
  }

  @Override
  public final Rig rig() {
    return requireNonNull(rig);
  }

  @Override
  public final FailurePoints failures() {
    return failures;
  }
}
