package io.tablestream.postgres.internal.dialect;

import io.tablestream.internal.model.Column;
import io.tablestream.internal.spi.Operand;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.store.Hashing;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How PostgreSQL spells and hashes values. */
final class PostgresHashing implements Hashing {
  /** Each column nests the hash one call deeper, and the server's stack has a limit. */
  private static final int MOST_NESTED = 200;

  @Override
  public String text(String value, Column column) {
    // A cast is faster than the type's own output, but for some types it is not the same.
    boolean casts =
        switch (column.kind()) {
          case BOOLEAN, OTHER -> false;
          case TEXT -> column.type().equals("text") || column.type().startsWith("character");
          default -> true;
        };
    String text =
        casts
            ? "CAST(" + value + " AS text)"
            : "CASE WHEN num_nulls(%1$s) = 0 THEN concat(%1$s) END".formatted(value);
    return "(" + text + " COLLATE \"C\")";
  }

  @Override
  public String decimal(String value, Column column) {
    return text("trim_scale(" + value + ")", column);
  }

  @Override
  public String measured(String text) {
    return "(length(%1$s)::text || ':' || %1$s)".formatted(text);
  }

  @Override
  public String md5(List<String> texts) {
    return "md5(convert_to(array_to_string(ARRAY[%s], ''), 'UTF8'))"
        .formatted(String.join(", ", texts));
  }

  @Override
  public String number(String digits) {
    return "('x' || %s)::bit(%s)::bigint".formatted(digits, Operand.DIGITS * 4);
  }

  @Override
  public String quotient(String dividend, long divisor) {
    return "(" + dividend + " / " + divisor + ")";
  }

  /**
   * Each value goes into the seed of the next hash, so none can make up for another, in this row or
   * in the sum. PostgreSQL's hash of a whole row is linear in its values' hashes, and would not
   * notice that two rows have swapped one.
   */
  @Override
  public @Nullable String ownHash(Sql sql, List<Operand.Part> parts, long salt)
      throws SQLException {
    if (parts.size() > MOST_NESTED) {
      return null;
    }
    String seed = "(" + salt + ")::bigint";
    boolean inUtf8 = sql.is("SELECT getdatabaseencoding() = 'UTF8'");
    String hash = seed;
    for (Operand.Part part : parts) {
      String value = Sql.quote(part.column().name());
      hash =
          "hashint4extended(num_nulls(%s), %s # coalesce(%s, 0))"
              .formatted(value, hash, bits(value, part, seed, inUtf8));
    }
    return hash;
  }

  /** The types' own hashes lose too much: a decimal's its sign, a timestamp's half of its bits. */
  private String bits(String value, Operand.Part part, String seed, boolean inUtf8) {
    return switch (part.column().kind()) {
      case SMALLINT, INTEGER, BIGINT -> wide(value);
      case BOOLEAN -> wide(value + "::int");
      case TIMESTAMP ->
          "timestamp_hash_extended(%1$s, %2$s) # hashfloat8extended(date_part('epoch', %1$s), %2$s)"
              .formatted(value, seed);
      // In another encoding the same bytes are other letters. An array of one adds 31 to its hash.
      default ->
          inUtf8
              ? "hashtextextended(%s COLLATE \"C\", %s)".formatted(spell(value, part), seed)
              : "(hash_array_extended(ARRAY[convert_to(%s, 'UTF8')], %s) - 31)"
                  .formatted(spell(value, part), seed);
    };
  }

  /** The planner takes each row for a range of its own, and would sort them all. */
  @Override
  public void beginDigest(Sql sql) throws SQLException {
    sql.execute("SET LOCAL enable_sort = off; SET LOCAL work_mem = '64MB'");
  }
}
