/**
 * Kafka as a target. Writers stage changes in a topic of ours; the one committer turns them into
 * messages, and writes those and its progress in one Kafka transaction.
 */
@NullMarked
package io.tablestream.kafka.internal.sink;

import org.jspecify.annotations.NullMarked;
