package io.tablestream.postgres.internal.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tablestream.TableName;
import io.tablestream.internal.model.RowBuilder;
import io.tablestream.internal.model.Rows;
import io.tablestream.jdbc.internal.Bulk;
import io.tablestream.jdbc.internal.Sql;
import io.tablestream.jdbc.internal.TargetColumn;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** One COPY FROM STDIN, in the binary or the text format. */
final class CopyBulk implements Bulk {
  private static final int SEND_AT = 128 * 1024;
  private static final byte[] SIGNATURE = {'P', 'G', 'C', 'O', 'P', 'Y', '\n', -1, '\r', '\n', 0};

  private final CopyIn copy;
  private final int columns;
  private final boolean binary;
  private final RowBuilder buffer = new RowBuilder(8 * 1024);
  private boolean firstInRow;

  CopyBulk(Sql sql, TableName into, List<String> columns, boolean binary) throws SQLException {
    this.columns = columns.size();
    this.binary = binary;
    this.copy =
        sql.connection()
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn(
                "COPY %s (%s) FROM STDIN (FORMAT %s)"
                    .formatted(Sql.quote(into), Sql.quoteAll(columns), binary ? "binary" : "text"));
    if (binary) {
      buffer.raw(SIGNATURE, 0, SIGNATURE.length);
      buffer.length(0); // No flags.
      buffer.length(0); // No header extension.
    }
  }

  @Override
  public boolean addAll(byte[] rows) throws SQLException {
    if (binary) {
      send();
      // In pieces, since the server reads the whole of a message before it starts on its rows.
      for (int at = 0; at < rows.length; at += SEND_AT) {
        copy.writeToCopy(rows, at, Math.min(SEND_AT, rows.length - at));
      }
    }
    return binary;
  }

  @Override
  public void beginRow() {
    firstInRow = true;
    if (binary) {
      buffer.begin(columns);
    }
  }

  @Override
  public boolean addFields(byte[] row) {
    if (binary) {
      buffer.raw(row, Rows.FIRST, row.length - Rows.FIRST);
    }
    return binary;
  }

  @Override
  public void add(long number) {
    if (binary) {
      buffer.length(Long.BYTES);
      buffer.length((int) (number >> 32));
      buffer.length((int) number);
    } else {
      add(Long.toString(number));
    }
  }

  @Override
  public void add(@Nullable String text) {
    if (binary) {
      buffer.add(text);
    } else if (text == null) {
      separate();
      buffer.raw('\\');
      buffer.raw('N');
    } else {
      byte[] bytes = text.getBytes(UTF_8);
      escape(bytes, 0, bytes.length);
    }
  }

  @Override
  public boolean add(TargetColumn column, byte[] rows, int field) {
    if (binary) {
      buffer.copy(rows, field);
    } else if (!Limits.allow(column.kind(), rows, field)) {
      return false;
    } else {
      escape(rows, Rows.value(field), Rows.next(rows, field));
    }
    return true;
  }

  private void escape(byte[] bytes, int from, int to) {
    separate();
    int plain = from;
    for (int i = from; i < to; i++) {
      int letter =
          switch (bytes[i]) {
            case '\\' -> '\\';
            case '\n' -> 'n';
            case '\r' -> 'r';
            case '\t' -> 't';
            default -> 0;
          };
      if (letter != 0) {
        buffer.raw(bytes, plain, i - plain);
        buffer.raw('\\');
        buffer.raw(letter);
        plain = i + 1;
      }
    }
    buffer.raw(bytes, plain, to - plain);
  }

  private void separate() {
    if (!firstInRow) {
      buffer.raw('\t');
    }
    firstInRow = false;
  }

  @Override
  public void endRow() throws SQLException {
    if (!binary) {
      buffer.raw('\n');
    }
    if (buffer.size() >= SEND_AT) {
      send();
    }
  }

  @Override
  public void finish() throws SQLException {
    if (binary) {
      buffer.begin(-1);
    }
    send();
    copy.endCopy();
  }

  private void send() throws SQLException {
    byte[] bytes = buffer.take();
    copy.writeToCopy(bytes, 0, bytes.length);
  }

  @Override
  public void close() throws SQLException {
    if (copy.isActive()) {
      copy.cancelCopy();
    }
  }
}
