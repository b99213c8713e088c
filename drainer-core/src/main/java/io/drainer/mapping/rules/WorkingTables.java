package io.drainer.mapping.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.drainer.checkpoint.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Recognises the working tables of gh-ost and pt-online-schema-change, which follow the rules of their real table. Where a
 * name would be too long, gh-ost cuts the real table's name, and pt-online-schema-change the end of the whole. The real name
 * is then looked for among those in the rules.
 */
public final class WorkingTables {
    static final int MAX_NAME_LENGTH = 64;

    private static final List<Pattern> FORMS = List.of(
            Pattern.compile("(_)(.+)(_\\d{14}_del)"),
            Pattern.compile("(_)(.+)(_(?:gho|ghc|ghk|del|new|old))"),
            // pt-online-schema-change adds underscores until the name is free.
            Pattern.compile("(_{2,})(.+)(_(?:new|old))"));

    private static final List<Pattern> CUT_FORMS = List.of(
            Pattern.compile("(_)(.+)(_(?:ne|n|ol|o|))"),
            Pattern.compile("(_{2,})(.+)(_(?:ne|n|ol|o|))"),
            Pattern.compile("(_)(.+)()"),
            Pattern.compile("(_{2,})(.+)()"));

    /** A name read as that of a real table between a prefix and a suffix. */
    record Reading(String prefix, TableName base, String suffix) {

        /** The same working table for another real table. */
        TableName of(TableName table) {
            // A name that has lost its suffix gets one, or it could be that of a real table.
            String suffix = this.suffix.isEmpty() ? "_new" : this.suffix;
            String middle = table.table();
            int room = MAX_NAME_LENGTH - prefix.length() - suffix.length();
            if (middle.length() > room) {
                String digest =
                        Hashing.sha256().hashString(middle, UTF_8).toString().substring(0, 8);
                middle = middle.substring(0, Math.max(0, room - digest.length())) + digest;
            }
            return new TableName(table.schema(), prefix + middle + suffix);
        }
    }

    private final List<String> namesInRules;

    WorkingTables(FilterSettings settings) {
        namesInRules = Stream.of(
                        settings.doTables().stream(),
                        settings.ignoreTables().stream(),
                        settings.migrateRules().stream().map(FilterSettings.MigrateRule::source))
                .flatMap(patterns -> patterns)
                .map(FilterSettings.TablePattern::table)
                .toList();
    }

    /** Every way to read the name as a working table's. */
    List<Reading> readings(TableName name) {
        List<Reading> readings = new ArrayList<>();
        for (Reading reading : spelt(name)) {
            if (mayBeCut(name)) {
                namesInRules.stream()
                        .filter(whole -> startsWith(whole, reading.base().table()))
                        .map(whole ->
                                new Reading(reading.prefix(), new TableName(name.schema(), whole), reading.suffix()))
                        .forEach(readings::add);
            }
            readings.add(reading);
        }
        return readings;
    }

    /** The name itself, and the tables that it may be a working table of. */
    List<TableName> withBases(TableName name) {
        return Stream.concat(Stream.of(name), readings(name).stream().map(Reading::base))
                .toList();
    }

    public boolean isWorkingTable(TableName name, TableName of) {
        return readings(name).stream()
                .anyMatch(reading -> reading.base().table().equalsIgnoreCase(of.table()));
    }

    private static List<Reading> spelt(TableName name) {
        return Stream.concat(FORMS.stream(), mayBeCut(name) ? CUT_FORMS.stream() : Stream.empty())
                .map(form -> form.matcher(name.table()))
                .filter(Matcher::matches)
                .map(parts -> new Reading(parts.group(1), new TableName(name.schema(), parts.group(2)), parts.group(3)))
                .toList();
    }

    /** gh-ost counts bytes. */
    private static boolean mayBeCut(TableName name) {
        return name.table().length() == MAX_NAME_LENGTH || name.table().getBytes(UTF_8).length == MAX_NAME_LENGTH;
    }

    private static boolean startsWith(String whole, String start) {
        return whole.regionMatches(true, 0, start, 0, start.length());
    }
}
