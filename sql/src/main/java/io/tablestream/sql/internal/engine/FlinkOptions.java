package io.tablestream.sql.internal.engine;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.table.api.config.TableConfigOptions;

/**
 * Checks an option when it is set. Flink would read it only in later statements, and fail each
 * without naming it.
 */
public final class FlinkOptions {
  private static final List<Class<?>> FOR_QUERIES =
      List.of(
          CoreOptions.class,
          ExecutionOptions.class,
          PipelineOptions.class,
          TableConfigOptions.class,
          ExecutionConfigOptions.class,
          OptimizerConfigOptions.class);

  private FlinkOptions() {}

  /**
   * Throws an {@link IllegalArgumentException} if the key is known, and the value is not of its
   * type.
   */
  public static void check(String key, String value) {
    for (Class<?> options : FOR_QUERIES) {
      for (Field field : options.getFields()) {
        try {
          if (Modifier.isStatic(field.getModifiers())
              && field.get(null) instanceof ConfigOption<?> option
              && option.key().equals(key)) {
            Configuration.fromMap(Map.of(key, value)).get(option);
          }
        } catch (IllegalAccessException e) {
          throw new IllegalStateException(e);
        }
      }
    }
  }
}
