package io.tablestream.jobs.internal.compare;

import io.tablestream.internal.support.Failures;
import io.tablestream.internal.support.Fatal;
import io.tablestream.internal.support.Retry;
import io.tablestream.jobs.Difference;
import io.tablestream.jobs.TableReport;
import io.tablestream.jobs.internal.Environments;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.Collector;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.IOUtils;

/**
 * A comparison as a Flink job. What its task has to say comes to the client as one stream of
 * objects, cut into records, so that no row is too large for Flink's way back.
 */
public final class CompareJob {
  private static final int RECORD_BYTES = 256 << 10;

  /** The task's last word. */
  private record Done(List<TableReport> reports) implements Serializable {}

  private CompareJob() {}

  /** Refuses a database that is a file where the task may run in another process than others. */
  public static void requireReachable(StreamExecutionEnvironment env, Request request) {
    Environments.requireReachable(env, request.to());
    if (request.from() != null) {
      Environments.requireReachable(env, request.from());
    }
  }

  public static List<TableReport> run(
      ComparePlan plan,
      StreamExecutionEnvironment env,
      Consumer<String> notices,
      Consumer<Difference> differences) {
    // It holds snapshots, which no checkpoint could; and a restart would say everything twice.
    env.configure(
        new Configuration()
            .set(CoreOptions.DEFAULT_PARALLELISM, 1)
            .set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.STREAMING)
            .set(RestartStrategyOptions.RESTART_STRATEGY, "none"));
    env.getCheckpointConfig().disableCheckpointing();
    requireReachable(env, plan.request());
    CloseableIterator<byte[]> records;
    try {
      records =
          env.fromSequence(1, 1)
              .name("Start")
              .flatMap(new Task(plan), PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO)
              .name("Compare")
              .executeAndCollect("TableStream compare");
    } catch (Exception e) {
      throw Failures.find(e);
    }
    return listen(records, notices, differences);
  }

  /**
   * Runs the job's one task without a Flink, whose start would take as long as most comparisons.
   */
  public static List<TableReport> runHere(
      ComparePlan plan, Consumer<String> notices, Consumer<Difference> differences) {
    return listen(new Beside(new Task(plan)), notices, differences);
  }

  private static List<TableReport> listen(
      CloseableIterator<byte[]> records,
      Consumer<String> notices,
      Consumer<Difference> differences) {
    InputStream bytes = joined(records);
    try (ObjectInputStream in = new ObjectInputStream(bytes)) {
      while (true) {
        Object said = in.readObject();
        if (said instanceof Done done) {
          bytes.transferTo(OutputStream.nullOutputStream()); // Or closing would cancel the job.
          return done.reports();
        } else if (said instanceof Difference difference) {
          differences.accept(difference);
        } else {
          notices.accept((String) said);
        }
      }
    } catch (IOException | ClassNotFoundException e) {
      throw new Fatal(
          "The comparison's job has ended without a result; it may have been cancelled.",
          "Run it again. A repair has done all or nothing.",
          e);
    } finally {
      IOUtils.closeQuietly(records);
    }
  }

  private static InputStream joined(Iterator<byte[]> records) {
    return new InputStream() {
      private ByteArrayInputStream record = new ByteArrayInputStream(new byte[0]);

      private ByteArrayInputStream current() {
        try {
          while (record.available() == 0 && records.hasNext()) {
            record = new ByteArrayInputStream(records.next());
          }
          return record;
        } catch (RuntimeException e) {
          throw ExceptionUtils.findThrowable(e, InterruptedException.class).isPresent()
              ? new Retry("The comparison was cancelled. A repair has done all or nothing.", e)
              : Failures.find(e);
        }
      }

      @Override
      public int read() {
        return current().read();
      }

      @Override
      public int read(byte[] into, int offset, int length) {
        return current().read(into, offset, length);
      }
    };
  }

  private record Task(ComparePlan plan) implements FlatMapFunction<Long, byte[]> {
    @Override
    public void flatMap(Long once, Collector<byte[]> out) throws IOException {
      OutputStream records =
          new OutputStream() {
            @Override
            public void write(int oneByte) {
              out.collect(new byte[] {(byte) oneByte});
            }

            @Override
            public void write(byte[] bytes, int offset, int length) {
              for (int at = offset; at < offset + length; at += RECORD_BYTES) {
                out.collect(
                    Arrays.copyOfRange(bytes, at, Math.min(offset + length, at + RECORD_BYTES)));
              }
            }
          };
      Speaker client =
          new Speaker(new ObjectOutputStream(new BufferedOutputStream(records, RECORD_BYTES)));
      client.say(new Done(Prover.run(plan, client::say, client::say)));
    }
  }

  /** The stream remembers every object until it is reset, and after that describes classes anew. */
  private static final class Speaker {
    private static final int BETWEEN_RESETS = 16;

    private final ObjectOutputStream out;
    private long count;

    Speaker(ObjectOutputStream out) {
      this.out = out;
    }

    synchronized void say(Serializable message) {
      try {
        if (++count % BETWEEN_RESETS == 0) {
          out.reset();
        }
        out.writeObject(message);
        if (!(message instanceof Difference)) {
          out.flush();
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
