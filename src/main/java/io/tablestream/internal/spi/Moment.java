package io.tablestream.internal.spi;

import java.io.Serializable;

/**
 * A place in a source's log, with a time.
 *
 * @param micros every commit before the place was made by then, in microseconds since 1970
 */
public record Moment(String place, long micros) implements Serializable {}
