package io.drainer.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads names as those of {@linkplain Shadow working tables}. Where one would be too long, gh-ost cuts the real table's
 * name, and pt-online-schema-change the end of the whole. The real name is then looked for among those in the rules.
 */
final class Shadows {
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

    private final List<String> namesInRules;

    Shadows(FilterSettings settings) {
        namesInRules = Stream.of(
                        settings.doTables().stream(),
                        settings.ignoreTables().stream(),
                        settings.migrateRules().stream().map(FilterSettings.MigrateRule::source))
                .flatMap(patterns -> patterns)
                .map(FilterSettings.TablePattern::table)
                .toList();
    }

    /** Every way to read the name as a working table's. */
    List<Shadow> readings(TableName name) {
        List<Shadow> readings = new ArrayList<>();
        for (Shadow reading : spelt(name)) {
            if (mayBeCut(name)) {
                namesInRules.stream()
                        .filter(whole -> startsWith(whole, reading.base().table()))
                        .map(whole ->
                                new Shadow(reading.prefix(), new TableName(name.schema(), whole), reading.suffix()))
                        .forEach(readings::add);
            }
            readings.add(reading);
        }
        return readings;
    }

    /** The name itself, and the tables that it may be a working table of. */
    List<TableName> withBases(TableName name) {
        return Stream.concat(Stream.of(name), readings(name).stream().map(Shadow::base))
                .toList();
    }

    boolean isWorkingTable(TableName name, TableName of) {
        return readings(name).stream()
                .anyMatch(reading -> reading.base().table().equalsIgnoreCase(of.table()));
    }

    private static List<Shadow> spelt(TableName name) {
        return Stream.concat(FORMS.stream(), mayBeCut(name) ? CUT_FORMS.stream() : Stream.empty())
                .map(form -> form.matcher(name.table()))
                .filter(Matcher::matches)
                .map(parts -> new Shadow(parts.group(1), new TableName(name.schema(), parts.group(2)), parts.group(3)))
                .toList();
    }

    /** gh-ost counts bytes. */
    private static boolean mayBeCut(TableName name) {
        return name.table().length() == Shadow.MAX_NAME_LENGTH
                || name.table().getBytes(UTF_8).length == Shadow.MAX_NAME_LENGTH;
    }

    private static boolean startsWith(String whole, String start) {
        return whole.regionMatches(true, 0, start, 0, start.length());
    }
}
