package io.drainer.mysql.sink.rows;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import io.drainer.mysql.server.Trait;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What has been learnt of the sessions that write one table upstream. Row events do not say their settings, which matter
 * where the downstream has to compute a value or check a constraint. Written by the thread that applies, and read by the
 * one that builds batches.
 *
 * <p>A <em>guess</em> is a set of session variables, with their values as SQL literals, to lay over the session's own.
 */
final class WriterSettings {
    static final String ZONE = "time_zone";
    static final String LOCALE = "lc_time_names";
    static final String WEEK_FORMAT = "default_week_format";
    static final String DIVISION_DIGITS = "div_precision_increment";
    static final String CIPHER = "block_encryption_mode";
    static final String UTC = "'+00:00'";

    private static final String SQL_MODE = "sql_mode";

    /** Finding a refused row in a batch costs about as much as sending this many alone. */
    private static final int DOUBTFUL_ROWS = 2000;

    /** The server numbers its locales from 0. */
    private static final int LOCALES = 111;

    private final UsualSettings usual;

    private final boolean readsSession;
    private final AtomicInteger doubtfulRows = new AtomicInteger();
    private volatile @Nullable Map<String, String> served;

    /** {@code readsSession} says that the table is known to keep values that depend on the settings. */
    WriterSettings(UsualSettings usual, boolean readsSession) {
        this.usual = usual;

        this.readsSession = readsSession;
    }

    /** An offset from UTC, as a literal. */
    static String zone(int minutes) {
        int size = Math.abs(minutes);
        return (minutes < 0 ? "'-" : "'+") + size / 600 + size / 60 % 10 + ":" + size % 60 / 10 + size % 10 + "'";
    }

    /** Whether rows must be written as {@link ProvedWrite}s, because the session's own settings would not do. */
    boolean needProof() {
        return readsSession || doubtfulRows.get() > 0;
    }

    /**
     * The guess that served last, and then those that differ from it, or from the usual settings, in one variable.
     *
     * @param instants those of the row, which decide the offset of a zone with summer time
     */
    Iterable<Map<String, String>> guesses(List<Instant> instants) {
        List<String> zones = readsSession ? usual.zonesAt(instants) : List.of();
        Map<String, String> start = inZone(
                with(readsSession ? usual.forExpressions() : Map.of(), SQL_MODE, RowDialect.LENIENT_MODE), zones);
        Map<String, String> first = inZone(requireNonNullElse(served, start), zones);
        // The others are made only if the first guess fails, which is rare.
        Iterable<Map<String, String>> others =
                () -> Streams.concat(Stream.of(first, start), variations(first, instants), variations(start, instants))
                        .distinct()
                        .skip(1)
                        .iterator();
        return Iterables.concat(List.of(first), others);
    }

    private static Map<String, String> inZone(Map<String, String> guess, List<String> zones) {
        return zones.isEmpty() || guess.containsKey(ZONE) ? guess : with(guess, ZONE, zones.get(0));
    }

    private Stream<Map<String, String>> variations(Map<String, String> guess, List<Instant> instants) {
        Stream<Map<String, String>> portable = Stream.concat(
                Stream.concat(usual.zonesAt(instants).stream(), offsets().map(usual::nearestZone))
                        .map(zone -> with(guess, ZONE, zone)),
                modes().map(mode -> with(guess, SQL_MODE, mode)));
        if (!usual.dialect.has(Trait.EXPRESSION_SETTINGS)) {
            return portable;
        }
        return Streams.concat(
                portable,
                numbers(8).map(format -> with(guess, WEEK_FORMAT, format)),
                numbers(LOCALES).map(locale -> with(guess, LOCALE, locale)),
                ciphers()
                        .filter(cipher -> usual.dialect.has(Trait.CIPHER_MODES))
                        .map(cipher -> with(guess, CIPHER, cipher)));
    }

    /** Every offset that a place has today: whole hours first, and near ones before far ones. */
    private static Stream<String> offsets() {
        return IntStream.rangeClosed(-12 * 4, 14 * 4)
                .boxed()
                .sorted(Comparator.<Integer, Boolean>comparing(quarters -> quarters % 4 != 0)
                        .thenComparing(Math::abs))
                .map(quarters -> zone(quarters * 15));
    }

    /** Those that change what an expression gives, each with and without the stock rules for dates. */
    private Stream<String> modes() {
        String fractions = usual.dialect.has(Trait.MARIADB_MODES)
                ? ",TIME_ROUND_FRACTIONAL"
                : usual.dialect.has(Trait.TRUNCATE_FRACTIONAL_MODE) ? ",TIME_TRUNCATE_FRACTIONAL" : "";
        return Stream.of("", ",NO_UNSIGNED_SUBTRACTION", fractions)
                .flatMap(flag -> Stream.of("", ",NO_ZERO_DATE,NO_ZERO_IN_DATE", ",ALLOW_INVALID_DATES")
                        .map(dates -> "'NO_AUTO_VALUE_ON_ZERO" + dates + flag + "'"));
    }

    private static Stream<String> numbers(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString);
    }

    private static Stream<String> ciphers() {
        return Stream.of(128, 192, 256)
                .flatMap(bits -> Stream.of("ecb", "cbc", "cfb1", "cfb8", "cfb128", "ofb")
                        .map(mode -> "'aes-" + bits + "-" + mode + "'"));
    }

    private static Map<String, String> with(Map<String, String> guess, String variable, String value) {
        Map<String, String> changed = new HashMap<>(guess);
        changed.put(variable, value);
        return changed;
    }

    /** The statement that leaves the session with the usual settings for expressions. */
    String setUsual() {
        return set(with(usual.forExpressions(), ZONE, UTC));
    }

    /** The statement that makes a guess the session's settings. */
    static String set(Map<String, String> guess) {
        return "SET " + Joiner.on(',').withKeyValueSeparator('=').join(guess);
    }

    /** The statement that gives these variables the values that batches are written under. */
    String reset(Collection<String> variables) {
        return set(Maps.toMap(variables, variable -> switch (variable) {
            case SQL_MODE -> usual.dialect.sqlMode();
            case ZONE -> UTC;
            default -> requireNonNull(usual.forExpressions().get(variable));
        }));
    }

    /** A row has needed other settings than the session's own. More are likely to follow, so the next are sent alone. */
    void ownSettingsFailed() {
        doubtfulRows.set(DOUBTFUL_ROWS);
    }

    void ownSettingsServed() {
        doubtfulRows.updateAndGet(rows -> Math.max(0, rows - 1));
    }

    /** An offset of the usual zone is not remembered, since the next row may be of another season. */
    void served(Map<String, String> guess, List<Instant> instants) {
        boolean usualZone = readsSession && usual.zonesAt(instants).contains(guess.get(ZONE));
        served = usualZone ? Map.copyOf(Maps.filterKeys(guess, variable -> !variable.equals(ZONE))) : guess;
    }
}
