package io.drainer.mapping.rules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.Hashing;
import io.drainer.mapping.rules.FilterSettings.MigrateRule;
import io.drainer.mapping.rules.FilterSettings.TablePattern;
import java.util.stream.Stream;

/** A digest of filter settings that is blind to repeats, and to order where order means nothing. */
public final class SettingsDigest {
    private SettingsDigest() {}

    public static String of(FilterSettings settings) {
        String meaning = sequence(Stream.of(
                set(settings.doDatabases().stream()),
                set(settings.doTables().stream().map(SettingsDigest::pattern)),
                set(settings.ignoreSchemas().stream().filter(schema -> !NameRules.isSystem(schema))),
                set(settings.ignoreTables().stream().map(SettingsDigest::pattern)),
                sequence(settings.migrateRules().stream().map(SettingsDigest::migrateRule)),
                String.valueOf(
                        settings.caseSensitive() && !settings.migrateRules().isEmpty()),
                String.valueOf(settings.syncDdl())));
        return Hashing.sha256().hashString(meaning, UTF_8).toString().substring(0, 32);
    }

    private static String migrateRule(MigrateRule rule) {
        return sequence(Stream.of(
                pattern(rule.source()),
                rule.target() == null ? "" : pattern(rule.target()),
                set(FilterEvent.named(rule.ignoreEvents()).stream().map(FilterEvent::name)),
                set(rule.ignoreSql().stream())));
    }

    private static String pattern(TablePattern pattern) {
        return sequence(Stream.of(pattern.schema(), pattern.table()));
    }

    private static String set(Stream<String> members) {
        return sequence(members.distinct().sorted());
    }

    private static String sequence(Stream<String> members) {
        return members.map(member -> member.length() + ":" + member).collect(joining());
    }
}
