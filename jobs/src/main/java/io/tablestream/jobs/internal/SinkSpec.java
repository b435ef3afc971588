package io.tablestream.jobs.internal;

import io.tablestream.TableName;
import io.tablestream.internal.model.TablePattern;
import io.tablestream.internal.model.TableStrategies;
import io.tablestream.internal.support.Address;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a user asks of the sink. See {@link Run}.
 *
 * @param slot null for one that is named after the replication, its source and its target
 */
public record SinkSpec(
    Address address,
    @Nullable String targetSchema,
    Map<TableName, TableName> targets,
    @Nullable String slot,
    List<TablePattern> reload,
    Map<String, String> replacements,
    TableStrategies strategies) {}
