package io.tablestream.mysql.internal.ddl;

import io.tablestream.internal.model.Column;
import io.tablestream.mysql.internal.Server;
import io.tablestream.mysql.internal.binlog.Query;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One column through a series of ALTERs.
 *
 * @param id what it keeps through renames and moves; at the start, its index
 * @param types all that it has been declared with, the present one last
 * @param counts whether it is AUTO_INCREMENT
 * @param fill what the rows hold that are older than it
 * @param unexplained why the log does not tell its values, as the end of a sentence about its table
 */
record Track(
    int id,
    String name,
    List<ColumnType> types,
    boolean nullable,
    boolean counts,
    @Nullable String fill,
    @Nullable String unexplained) {

  static Track of(int id, Column column, boolean counts) {
    List<ColumnType> types = List.of(ColumnType.of(column.type()));
    return new Track(id, column.name(), types, column.nullable(), counts, null, null);
  }

  static Track added(int id, Declaration column, boolean inKey, Query query) {
    boolean nullable = column.nullable && !inKey;
    Literal initial =
        column.initial.equals(Literal.ABSENT) && !nullable
            ? Literal.implicit(column.type)
            : column.initial;
    Optional<String> fill = initial.valueIn(column.type, query);
    boolean isNull =
        nullable && (initial.equals(Literal.ABSENT) || initial.form() == Literal.Form.NULL);
    boolean known = (isNull || fill.isPresent()) && !column.counts && !column.generated;
    return new Track(
        id,
        column.name,
        List.of(column.type),
        nullable,
        column.counts,
        fill.orElse(null),
        known
            ? null
            : "has a new column %s, whose values in older rows the log does not hold"
                .formatted(Server.shown(column.name)));
  }

  ColumnType type() {
    return types.get(types.size() - 1);
  }

  Track named(String other) {
    return new Track(id, other, types, nullable, counts, fill, unexplained);
  }

  /** Returns it after a MODIFY or a CHANGE. */
  Track as(Declaration column, Query query) {
    Track typed = named(column.name).as(column.type, query);
    // A column that starts to count gets numbers in place of its zeros.
    boolean computed = column.generated || (column.counts && !counts);
    Track next =
        new Track(
            id,
            typed.name,
            typed.types,
            nullable || column.nullable,
            column.counts,
            fill,
            typed.unexplained);
    return (column.nullable ? next : next.required(query)).unless(computed);
  }

  /** Outside a strict mode, a character that the new character set lacks becomes another. */
  Track as(ColumnType other, Query query) {
    List<ColumnType> all = Stream.concat(types.stream(), Stream.of(other)).toList();
    return new Track(id, name, all, nullable, counts, fill, unexplained)
        .unless(query.padsChars() && type().base().equals("char") && !other.base().equals("char"))
        .unless(!type().fitsIn(other) || (type().lacksCharset() && !query.isStrict()));
  }

  /** A NULL fails a strict ALTER. In any other, and in a TIMESTAMP, it is replaced. */
  Track required(Query query) {
    return new Track(id, name, types, false, counts, fill, unexplained)
        .unless(nullable && (!query.isStrict() || type().base().equals("timestamp")));
  }

  /** Returns it with the type that the catalog shows for it. */
  Track settled(ColumnType actual) {
    List<ColumnType> earlier = types.subList(0, types.size() - 1);
    List<ColumnType> all = Stream.concat(earlier.stream(), Stream.of(actual)).toList();
    return new Track(id, name, all, nullable, counts, fill, unexplained)
        .unless(!earlier.stream().allMatch(each -> each.fitsIn(actual)));
  }

  /** Returns it as one whose values are not known, if the server may have changed them. */
  Track unless(boolean changed) {
    String reason = "had its column %s altered in a way that may change values";
    return changed && unexplained == null
        ? new Track(id, name, types, nullable, counts, fill, reason.formatted(Server.shown(name)))
        : this;
  }

  /** Returns whether another may be this one as the catalog shows it. */
  boolean mayBe(Track actual) {
    return name.equals(actual.name)
        && type().mayBe(actual.type())
        && nullable == actual.nullable
        && counts == actual.counts;
  }
}
