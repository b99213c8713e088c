package io.drainer.sink.mysql.rows;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.drainer.error.OutageException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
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

    private final Origin origin;
    private final Dialect dialect;
    private final Map<String, String> params;
    private @Nullable Map<String, String> known;

    /** The values of {@code params} are SQL literals. */
    UsualSettings(Origin origin, Dialect dialect, Map<String, String> params) {
        this.dialect = dialect;
        this.origin = origin;
        this.params = params;
    }

    Dialect dialect() {
        return dialect;
    }

    String zone() {
        return requireNonNull(get().get(WriterSettings.ZONE));
    }

    /** All but the zone, which changes how our own statements read. TiDB's expressions ignore them. */
    Map<String, String> forExpressions() {
        return Maps.filterKeys(get(), name -> !dialect.tidb() && !name.equals(WriterSettings.ZONE));
    }

    /** False unless the upstream or the user has said so. */
    boolean dividesAsStock() {
        return Objects.equals(stated().get(WriterSettings.DIVISION_DIGITS), STOCK.get(WriterSettings.DIVISION_DIGITS));
    }

    private Map<String, String> get() {
        Map<String, String> settings = new HashMap<>(STOCK);
        settings.putAll(stated());
        return settings;
    }

    /** Asks the upstream the first time. What was received is applied without it too. */
    private synchronized Map<String, String> stated() {
        if (known == null) {
            Map<String, String> settings = new HashMap<>();
            try {
                settings.putAll(origin.settings());
            } catch (OutageException e) {
                LOG.debug("Computing generated columns without the upstream's settings", e);
            }
            params.forEach((name, value) -> {
                // A named zone would make the hour that occurs twice a year ambiguous.
                if (!name.equalsIgnoreCase(WriterSettings.ZONE) || value.matches("'[+-][0-9:]+'")) {
                    settings.put(name.toLowerCase(Locale.ROOT), value);
                }
            });
            known = Map.copyOf(Maps.filterKeys(settings, STOCK::containsKey));
        }
        return known;
    }
}
