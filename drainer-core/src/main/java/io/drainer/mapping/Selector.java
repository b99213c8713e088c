package io.drainer.mapping;

import static com.google.common.base.Preconditions.checkArgument;

import io.drainer.checkpoint.TableName;

/** The {@code source} of a migrate rule. */
record Selector(NamePattern schema, NamePattern table) {
    static Selector of(FilterSettings.TablePattern source, boolean caseSensitive) {
        checkArgument(!source.schema().isEmpty(), "table-migrate-rule: a source needs a schema; \"*\" matches all");
        return new Selector(
                NamePattern.ofWildcard(source.schema(), caseSensitive),
                NamePattern.ofWildcard(source.table().isEmpty() ? "*" : source.table(), caseSensitive));
    }

    boolean matches(TableName name) {
        return schema.matches(name.schema()) && table.matches(name.table());
    }

    boolean coversSchema() {
        return table.text().equals("*");
    }
}
