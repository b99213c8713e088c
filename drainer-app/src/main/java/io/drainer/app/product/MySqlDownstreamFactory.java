package io.drainer.app.product;

import com.google.common.collect.ImmutableMap;
import io.drainer.app.product.Products.DownstreamType;
import io.drainer.app.product.UpstreamFactory.UpstreamSide;
import io.drainer.app.toml.Section;
import io.drainer.mapping.Filter;
import io.drainer.mysql.adapt.StandIns;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.sink.MySqlSink;
import io.drainer.mysql.sink.MySqlSinkSettings;
import io.drainer.mysql.sink.rows.RowOrigin;
import io.drainer.spi.Downstream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/**
 * The MySQL or TiDB server under {@code [syncer.to]}.
 *
 * @param isMySql false for TiDB, which has no triggers or events to cut over
 * @param sessionVariables {@code [syncer.to.params]}; the names are plain identifiers, the values are as written
 * @param collations {@code [syncer.collations]}, by full names in lower case
 */
public record MySqlDownstreamFactory(
        boolean isMySql,
        Endpoint endpoint,
        Map<String, String> sessionVariables,
        boolean partialColumns,
        Map<String, String> collations)
        implements DownstreamFactory {
    private static final Pattern COLLATION = Pattern.compile("(?!uca1400_)[a-z0-9]+_[a-z0-9_]+");
    private static final List<String> KEYS =
            List.of("host", "port", "user", "password", "encrypted_password", "security", "params");

    static final DownstreamType MYSQL =
            new DownstreamType("a SQL server", KEYS, (root, to, data) -> read(root, to, true));
    static final DownstreamType TIDB =
            new DownstreamType("a SQL server", KEYS, (root, to, data) -> read(root, to, false));

    private static DownstreamFactory read(Section root, Section to, boolean isMySql) {
        to.require("host", "add host = \"...\" under [syncer.to]");
        return new MySqlDownstreamFactory(
                isMySql,
                EndpointReader.read(to),
                sessionVariables(to.table("params")),
                Products.partialColumns(to),
                collations(root.table("syncer").table("collations")));
    }

    /** A binlog may not say which character set a value is in, so a column must keep its own. */
    private static Map<String, String> collations(Section table) {
        Map<String, String> standIns = new HashMap<>();
        for (String key : table.keys()) {
            table.text(key).ifPresent(value -> {
                String lacking = StandIns.spelling(key);
                String chosen = StandIns.spelling(value);
                if (!COLLATION.matcher(lacking).matches()
                        || !COLLATION.matcher(chosen).matches()) {
                    table.problem(
                            key,
                            "must name two collations in full",
                            "write a line such as utf8mb4_0900_ai_ci = \"utf8mb4_unicode_520_ci\"");
                } else if (!StandIns.characterSetOf(lacking).equals(StandIns.characterSetOf(chosen))) {
                    table.problem(
                            key,
                            "would change the character set",
                            "choose a collation that begins with " + StandIns.characterSetOf(lacking) + "_");
                }
                standIns.put(lacking, chosen);
            });
        }
        return Map.copyOf(standIns);
    }

    private static Map<String, String> sessionVariables(Section params) {
        ImmutableMap.Builder<String, String> variables = ImmutableMap.builder();
        for (String name : params.keys()) {
            params.text(name).ifPresent(value -> variables.put(name, value));
            if (!name.matches("[A-Za-z_][A-Za-z0-9_]*")) {
                params.problem(name, "is not the name of a session variable", "use letters, digits and underscores");
            }
        }
        return variables.buildOrThrow();
    }

    @Override
    public Downstream create(Optional<UpstreamSide> from, Filter filter, BooleanSupplier losesCascades) {
        Optional<RowOrigin> origin = from.flatMap(UpstreamSide::server)
                .map(server -> new RowOrigin(server, filter::takesRows, filter::route));
        return new MySqlSink(
                new MySqlSinkSettings(endpoint, sessionVariables, partialColumns, origin, collations), filter);
    }

    @Override
    public Optional<Endpoint> server() {
        return Optional.of(endpoint);
    }
}
