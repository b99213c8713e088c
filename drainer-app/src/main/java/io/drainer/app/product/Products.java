package io.drainer.app.product;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import io.drainer.app.toml.Section;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The products, by the names that a configuration has for them. A new one is a line here for each side that it can be. */
public final class Products {
    /**
     * A kind of downstream.
     *
     * @param noun completes "the downstream is"
     * @param keys its own under {@code [syncer.to]}. With another kind of downstream they get a notice.
     */
    record DownstreamType(String noun, List<String> keys, Reader reader) {}

    interface Reader {
        DownstreamFactory read(Section root, Section to, Path dataDirectory);
    }

    private static final String DEFAULT = "mysql";

    /** By {@code source.type}. A reader that has noted a problem returns something all the same, which is never used. */
    private static final ImmutableMap<String, Function<Section, UpstreamFactory>> UPSTREAMS = ImmutableMap.of(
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

    /** Empty for a command that does without the upstream. */
    public static Optional<UpstreamFactory> upstream(Section root, boolean needed) {
        Section source = root.table("source");
        if (!needed) {
            source.markUnused();
        }
        // Read even if absent, so that a key of [source] that stands elsewhere is told where it belongs.
        UpstreamFactory factory = choose(source, "type", UPSTREAMS).apply(source);
        // The Go drainer's files have no [source], since it knew one kind of upstream.
        if (root.has("source")) {
            TidbFactory.ignore(root);
        } else if (needed) {
            factory = TidbFactory.read(root);
        } else {
            TidbFactory.accept(root);
        }
        return needed ? Optional.of(factory) : Optional.empty();
    }

    public static DownstreamFactory downstream(Section root, Path dataDirectory) {
        Section syncer = root.table("syncer");
        Section to = syncer.table("to");
        DownstreamType type = choose(syncer, "db-type", DOWNSTREAMS);
        DownstreamFactory factory = type.reader().read(root, to, dataDirectory);
        if (factory.server().isEmpty() && root.has("source")) {
            refuseFirstCopy(root.table("source"));
        }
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
        source.require("start", remedy);
        if (source.text("start").orElse("").strip().equalsIgnoreCase("snapshot")) {
            source.problem("start", "\"snapshot\" needs a MySQL or TiDB downstream", remedy);
        }
    }
}
