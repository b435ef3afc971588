package io.tablestream.sql.internal.syntax;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** The name of a table or a stream, in one to three parts. */
public record Name(List<Ident> parts) {
  public Ident last() {
    return parts.get(parts.size() - 1);
  }

  @Override
  public String toString() {
    return parts.stream().map(Ident::toString).collect(joining("."));
  }
}
