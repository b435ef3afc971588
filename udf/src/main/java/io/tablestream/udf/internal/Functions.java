package io.tablestream.udf.internal;

import io.tablestream.udf.EarliestByOffset;
import io.tablestream.udf.LatestByOffset;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.factories.ModuleFactory;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.module.Module;

/** The functions under their names, as {@code LOAD MODULE tablestream} gives them. */
public final class Functions implements Module, ModuleFactory {
  public static final String LATEST = "LATEST_BY_OFFSET";
  public static final String EARLIEST = "EARLIEST_BY_OFFSET";

  private static final Map<String, Supplier<FunctionDefinition>> ALL =
      Map.of(LATEST, LatestByOffset::new, EARLIEST, EarliestByOffset::new);

  @Override
  public Set<String> listFunctions() {
    return ALL.keySet();
  }

  @Override
  public Optional<FunctionDefinition> getFunctionDefinition(String name) {
    return Optional.ofNullable(ALL.get(name.toUpperCase(Locale.ROOT))).map(Supplier::get);
  }

  @Override
  public String factoryIdentifier() {
    return "tablestream";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  @Override
  public Module createModule(Context context) {
    FactoryUtil.createModuleFactoryHelper(this, context).validate();
    return this;
  }
}
