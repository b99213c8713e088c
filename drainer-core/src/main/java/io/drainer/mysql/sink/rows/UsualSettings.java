package io.drainer.mysql.sink.rows;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.Trait;
import java.time.Instant;
import java.time.zone.ZoneRules;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The settings that the upstream's sessions have unless they choose others: its globals, or what the user's {@code params}
 * state instead. They are a first guess, and whatever is computed under them is still compared with the logged values.
 */
final class UsualSettings {
    private static final Logger LOG = LoggerFactory.getLogger(UsualSettings.class);
    private static final Map<String, String> STOCK = Map.of(
            WriterSettings.ZONE, WriterSettings.UTC,
            WriterSettings.LOCALE, "'en_US'",
            WriterSettings.WEEK_FORMAT, "0",
            WriterSettings.DIVISION_DIGITS, "4",
            WriterSettings.CIPHER, "'aes-128-ecb'");

    private final Optional<RowOrigin> origin;
    final RowDialect dialect;
    private final Map<String, String> params;
    private final Supplier<Optional<ZoneRules>> zoneRules = Suppliers.memoize(this::askZoneRules);
    private final Supplier<Map<String, String>> stated = Suppliers.memoize(this::askSettings);

    /** The values of {@code params} are SQL literals. */
    UsualSettings(Optional<RowOrigin> origin, RowDialect dialect, Map<String, String> params) {
        this.dialect = dialect;
        this.origin = origin;
        this.params = params;
    }

    /** The zone's offset at each of these instants; or its present one, if there are none or it has no summer time. */
    List<String> zonesAt(List<Instant> instants) {
        List<String> zones = (instants.isEmpty() ? Optional.<ZoneRules>empty() : zoneRules.get())
                .map(rules -> Lists.transform(
                        instants,
                        instant -> WriterSettings.zone(rules.getOffset(instant).getTotalSeconds() / 60)))
                .orElseGet(() -> List.of(requireNonNull(get().get(WriterSettings.ZONE))));
        return Lists.transform(zones, this::nearestZone);
    }

    /** An offset that the downstream takes in place of this one. */
    String nearestZone(String offset) {
        return dialect.has(Trait.WIDE_ZONE_OFFSETS) || !offset.matches("'\\+1[34]:.*") ? offset : "'+13:00'";
    }

    private Optional<ZoneRules> askZoneRules() {
        try {
            boolean fixed = params.entrySet().stream().anyMatch(param -> isOffset(param.getKey(), param.getValue()));
            return fixed ? Optional.empty() : origin.flatMap(RowOrigin::zoneRules);
        } catch (OutageException e) {
            LOG.debug("Computing generated columns without the upstream's zone", e);
            return Optional.empty();
        }
    }

    private static boolean isOffset(String variable, String value) {
        return variable.equalsIgnoreCase(WriterSettings.ZONE) && value.matches("'[+-][0-9:]+'");
    }

    /** All but the zone, which changes how our own statements read. TiDB's expressions ignore them. */
    Map<String, String> forExpressions() {
        return Maps.filterKeys(
                get(),
                name -> dialect.has(name.equals(WriterSettings.CIPHER) ? Trait.CIPHER_MODES : Trait.EXPRESSION_SETTINGS)
                        && !name.equals(WriterSettings.ZONE));
    }

    /** False unless the upstream or the user has said so. */
    boolean dividesAsStock() {
        return Objects.equals(
                stated.get().get(WriterSettings.DIVISION_DIGITS), STOCK.get(WriterSettings.DIVISION_DIGITS));
    }

    private Map<String, String> get() {
        Map<String, String> settings = new HashMap<>(STOCK);
        settings.putAll(stated.get());
        return settings;
    }

    /** What was received is applied without it too. */
    private Map<String, String> askSettings() {
        Map<String, String> settings = new HashMap<>();
        try {
            origin.map(RowOrigin::settings).ifPresent(settings::putAll);
        } catch (OutageException e) {
            LOG.debug("Computing generated columns without the upstream's settings", e);
        }
        params.forEach((name, value) -> {
            // A named zone would make the hour that occurs twice a year ambiguous.
            if (!name.equalsIgnoreCase(WriterSettings.ZONE) || isOffset(name, value)) {
                settings.put(name.toLowerCase(Locale.ROOT), value);
            }
        });
        return Map.copyOf(Maps.filterKeys(settings, STOCK::containsKey));
    }
}
