package io.drainer.mysql.ddl;

import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.TableClauses;
import java.util.List;
import java.util.Optional;

/** The older way to ask for {@link TableClauses}. */
public record Declarations(Entry.Sql sql) {
    public List<String> primaryKey() {
        return clauses().primaryKey();
    }

    public Optional<String> unrepeatableDefault() {
        return Optional.ofNullable(clauses().unrepeatableDefault());
    }

    public Optional<TableClause> counter() {
        return TableClause.of(sql).stream()
                .filter(clause -> clause.column() != null && (clause.has("AUTO_INCREMENT") || clause.has("SERIAL")))
                .findFirst();
    }

    TableClauses clauses() {
        return ((Ddl.OfTable) DdlReader.read(sql)).clauses();
    }
}
