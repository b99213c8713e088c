package io.drainer.app.product;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import io.drainer.app.toml.Section;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The products, by the names that a configuration has for them. A new one is a line here for each side that it can be. */
public final class Products {
    private static final String DEFAULT = "mysql";

    /** By {@code source.type}. A reader gives nothing only if it has noted a problem, or its table is unused. */
    private static final ImmutableMap<String, Function<Section, Optional<UpstreamFactory>>> UPSTREAMS = ImmutableMap.of(
            "mysql", MySqlUpstreamFactory::read,
            "kafka", KafkaUpstreamFactory::read);

    /** By {@code syncer.db-type}. */
    private static final ImmutableMap<String, DownstreamType> DOWNSTREAMS = ImmutableMap.of(
            "mysql", MySqlDownstreamFactory.MYSQL,
            "tidb", MySqlDownstreamFactory.TIDB,
            "file", FileFactory.TYPE,
            "pb", FileFactory.TYPE,
            "kafka", KafkaDownstreamFactory.TYPE);

    private Products() {}

    /** Empty if the upstream is not needed, or a problem has been noted. */
    public static Optional<UpstreamFactory> upstream(Section root, boolean needed) {
        Section source = root.table("source");
        if (!needed) {
            source.markUnused();
        }
        // Read even if absent, so that a key of [source] that stands elsewhere is told where it belongs.
        Optional<UpstreamFactory> named = choose(source, "type", UPSTREAMS).apply(source);
        // The Go drainer's files have no [source], since it knew one kind of upstream.
        if (!root.has("source")) {
            return TidbFactory.read(root, needed);
        }
        TidbFactory.ignore(root);
        return needed ? named : Optional.empty();
    }

    public static DownstreamFactory downstream(Section root, Path dataDirectory) {
        Section syncer = root.table("syncer");
        Section to = syncer.table("to");
        DownstreamType type = choose(syncer, "db-type", DOWNSTREAMS);
        if (!type.takesCopy()) {
            refuseFirstCopy(root.table("source"));
        }
        DownstreamFactory factory = type.reader().read(root, to, dataDirectory);
        DOWNSTREAMS.values().forEach(other -> to.ignore("the downstream is " + type.noun(), other.keys()));
        return factory;
    }

    /** {@code sync-mode = 2}: the two sides' tables may have different columns. */
    public static boolean partialColumns(Section to) {
        return to.choice("sync-mode", ImmutableMap.of("1", false, "2", true)).orElse(false);
    }

    private static <T> T choose(Section table, String key, Map<String, T> products) {
        return table.choice(key, products).orElse(requireNonNull(products.get(DEFAULT)));
    }

    private static void refuseFirstCopy(Section source) {

        String remedy = "write start = \"latest\", \"earliest\" or a position; files and Kafka get changes only";
        if (source.isPresent() && !source.has("start")) {
            source.problem("start", "is required", remedy);
        } else if (source.text("start")
                .filter(start -> start.strip().equalsIgnoreCase("snapshot"))
                .isPresent()) {
            source.problem("start", "\"snapshot\" needs a MySQL or TiDB downstream", remedy);
        }
    }
}
