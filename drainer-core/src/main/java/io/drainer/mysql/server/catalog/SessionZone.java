package io.drainer.mysql.server.catalog;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.drainer.mysql.server.Session;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Recognises a time zone of a server by its offsets. A server says only SYSTEM of its machine's zone, or an abbreviation
 * such as CST, which several zones share. The session takes the zone for each question, and is back in UTC afterwards.
 *
 * @param zone SQL for its name
 */
public record SessionZone(Session session, String zone) {
    /** Beside a statement that ran in the upstream's system zone: what {@link #identify} gave. */
    public static final String VARIABLE = "@drainer_system_zone";

    private static final String UNKNOWN = "an unknown zone";

    /** One in each month of the range of a TIMESTAMP. */
    private static final List<Instant> SAMPLES = Stream.iterate(
                    LocalDate.of(1970, 1, 15), day -> day.getYear() < 2038, day -> day.plusMonths(1))
            .map(day -> day.atStartOfDay().toInstant(ZoneOffset.UTC))
            .toList();

    /** The zone of the server's machine. */
    public static SessionZone system(Session session) {
        return new SessionZone(session, "'SYSTEM'");
    }

    /**
     * The name of a zone with the same rules, such as {@code Europe/Berlin}, or words that name none. Empty if the offset
     * never changes.
     */
    public Optional<String> identify() {
        List<Integer> offsets = offsets(SAMPLES);
        if (Set.copyOf(offsets).size() == 1) {
            return Optional.empty();
        }
        for (String name : new TreeSet<>(ZoneId.getAvailableZoneIds())) {
            ZoneRules rules = ZoneId.of(name).getRules();
            if (offsets(rules, SAMPLES).equals(offsets) && changesAlike(rules)) {
                return Optional.of(name);
            }
        }
        return Optional.of(UNKNOWN);
    }

    /** The offset at a Unix time, such as {@code -03:30}. */
    public String offsetAt(long seconds) {
        int offset = offsets(List.of(Instant.ofEpochSecond(seconds))).get(0);
        return ZoneOffset.ofTotalSeconds((int) Math.round(offset / 60.0) * 60)
                .getId()
                .replace("Z", "+00:00");
    }

    /** Whether the server's time zone tables hold the name. */
    public static boolean isKnown(Session session, String name) {
        return session.exists("SELECT 1 FROM DUAL WHERE CONVERT_TZ('2000-01-01', '+00:00', ?) IS NOT NULL", name);
    }

    public boolean follows(ZoneRules rules) {
        return offsets(SAMPLES).equals(offsets(rules, SAMPLES)) && changesAlike(rules);
    }

    private boolean changesAlike(ZoneRules rules) {
        List<Instant> edges = Lists.newArrayList(SAMPLES.get(0));
        for (ZoneOffsetTransition change = rules.nextTransition(SAMPLES.get(0));
                change != null && change.getInstant().isBefore(Iterables.getLast(SAMPLES));
                change = rules.nextTransition(change.getInstant())) {
            edges.add(change.getInstant().minusSeconds(1));
            edges.add(change.getInstant());
        }
        return offsets(edges).equals(offsets(rules, edges));
    }

    private static List<Integer> offsets(ZoneRules rules, List<Instant> instants) {
        return Lists.transform(instants, instant -> rules.getOffset(instant).getTotalSeconds());
    }

    private List<Integer> offsets(List<Instant> instants) {
        String query = instants.stream()
                .map(instant -> "TIMESTAMPDIFF(SECOND,'1970-01-01',FROM_UNIXTIME(%1$s))-%1$s"
                        .formatted(instant.getEpochSecond()))
                .collect(joining(",", "SELECT CONCAT_WS(',',", ") AS offsets"));
        session.execute("SET SESSION time_zone = " + zone);
        String offsets = session.text(query);
        session.execute("SET SESSION time_zone = '+00:00'");
        return Splitter.on(',').splitToStream(offsets).map(Integer::valueOf).toList();
    }
}
