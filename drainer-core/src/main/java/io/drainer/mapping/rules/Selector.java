package io.drainer.mapping.rules;

import static com.google.common.base.Preconditions.checkArgument;

import io.drainer.checkpoint.TableName;
import java.util.Collection;

/** The tables that one rule is about. */
record Selector(NamePattern schema, NamePattern table) {
    /** For the {@code source} of a migrate rule. */
    static Selector of(FilterSettings.TablePattern source, boolean caseSensitive) {
        checkArgument(!source.schema().isEmpty(), "table-migrate-rule: a source needs a schema; \"*\" matches all");
        return new Selector(
                NamePattern.ofWildcard(source.schema(), caseSensitive),
                NamePattern.ofWildcard(source.table().isEmpty() ? "*" : source.table(), caseSensitive));
    }

    boolean matches(TableName name) {
        return schema.matches(name.schema()) && table.matches(name.table());
    }

    boolean matchesAny(Collection<TableName> names) {
        return names.stream().anyMatch(this::matches);
    }

    boolean coversSchema() {
        return table.text().equals("*");
    }
}
