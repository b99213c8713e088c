package io.drainer.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.TableName;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.mapping.rules.FilterSettings.EventRule;
import io.drainer.mapping.rules.FilterSettings.MigrateRule;
import io.drainer.mapping.rules.FilterSettings.TablePattern;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.Value;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.mysql.ddl.Statements;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Builds filters from short strings, and records what they let through. */
final class Filters {
    private final List<String> doDatabases = new ArrayList<>();
    private final List<TablePattern> doTables = new ArrayList<>();
    private final List<String> ignoreSchemas = new ArrayList<>();
    private final List<TablePattern> ignoreTables = new ArrayList<>();
    private final List<MigrateRule> rules = new ArrayList<>();
    private boolean caseSensitive;
    private boolean syncDdl = true;

    static final class Recorder implements EntryOutput {
        final List<Entry> entries = new ArrayList<>();

        @Override
        public void write(Entry entry) {
            entries.add(entry);
        }

        @Override
        public long mark() {
            return entries.size();
        }

        @Override
        public void rewind(long mark) {
            entries.subList((int) mark, entries.size()).clear();
        }
    }

    static Filters filter() {
        return new Filters();
    }

    static TableName name(String dotted) {
        TablePattern parts = pattern(dotted);
        return new TableName(parts.schema(), parts.table());
    }

    static Entry.Sql sql(String text) {
        return new Entry.Sql(new Value.Bytes(text.getBytes(UTF_8)), "shop", Map.of("character_set_client", "255"));
    }

    Filters doDatabase(String schema) {
        doDatabases.add(schema);
        return this;
    }

    Filters doTable(String dotted) {
        doTables.add(pattern(dotted));
        return this;
    }

    Filters ignoreSchema(String schema) {
        ignoreSchemas.add(schema);
        return this;
    }

    Filters ignoreTable(String dotted) {
        ignoreTables.add(pattern(dotted));
        return this;
    }

    Filters route(String source, String target) {
        rules.add(new MigrateRule(pattern(source), pattern(target), List.of()));
        return this;
    }

    Filters ignoreEvents(String source, String... events) {
        rules.add(new MigrateRule(pattern(source), null, List.of(new EventRule(List.of(events), List.of()))));
        return this;
    }

    Filters ignoreSql(String source, String regex) {
        rules.add(new MigrateRule(pattern(source), null, List.of(new EventRule(List.of(), List.of(regex)))));
        return this;
    }

    Filters caseSensitive() {
        caseSensitive = true;
        return this;
    }

    Filters withoutDdl() {
        syncDdl = false;
        return this;
    }

    FilterSettings settings() {
        return new FilterSettings(doDatabases, doTables, ignoreSchemas, ignoreTables, rules, caseSensitive, syncDdl);
    }

    Filter build() {
        return new Filter(settings(), new MySqlDialect());
    }

    /** What is passed on for a statement whose default database is {@code shop}. */
    List<String> pass(String text) {
        return build().apply(sql(text)).stream().map(Statements::text).toList();
    }

    private static TablePattern pattern(String dotted) {
        int dot = dotted.indexOf('.');
        return dot < 0
                ? new TablePattern(dotted, "")
                : new TablePattern(dotted.substring(0, dot), dotted.substring(dot + 1));
    }
}
