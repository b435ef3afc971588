package io.tablestream.mysql.internal.dialect;

import io.tablestream.jdbc.internal.Sql;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Finds the numbers that MySQL's JSON would round: it keeps only 64-bit integers and doubles. */
public final class JsonNumbers {
  /** With so few characters and no exponent, a number is always read as the nearest double. */
  private static final int SAFE_LENGTH = 15;

  private JsonNumbers() {}

  /** Returns whether a JSON column would hold other numbers than this text has. */
  public static boolean wouldChange(Sql sql, String json) throws SQLException {
    List<String> given = numbers(json);
    if (given.stream()
        .allMatch(
            each -> each.length() <= SAFE_LENGTH && each.chars().noneMatch(Character::isLetter))) {
      return false;
    }
    // Only the server knows, since its parser does not always find the nearest double.
    String held =
        sql.text("SELECT CAST(CAST(IF(json_valid(?), ?, '[]') AS JSON) AS CHAR)", json, json);
    try {
      return !values(given).equals(values(numbers(held)));
    } catch (NumberFormatException notJson) {
      return true;
    }
  }

  /** Sorted, since MySQL sorts an object's keys. */
  private static List<BigDecimal> values(List<String> numbers) {
    return numbers.stream()
        .map(each -> new BigDecimal(each).stripTrailingZeros())
        .sorted()
        .toList();
  }

  private static List<String> numbers(String json) {
    List<String> numbers = new ArrayList<>();
    boolean inString = false;
    for (int at = 0; at < json.length(); ) {
      int start = at;
      char first = json.charAt(at++);
      if (first == '"') {
        inString = !inString;
      } else if (inString) {
        at += first == '\\' ? 1 : 0;
      } else if (first == '-' || Character.isDigit(first)) {
        while (at < json.length() && "0123456789.eE+-".indexOf(json.charAt(at)) >= 0) {
          at++;
        }
        numbers.add(json.substring(start, at));
      }
    }
    return numbers;
  }
}
