package io.drainer.mysql.checks.definition;

import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import io.drainer.checkpoint.TableName;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.mysql.checks.facts.InnoDbPages;
import io.drainer.mysql.ddl.TableFeatures.Feature;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The downstream's settings that make it refuse a table which the upstream has taken. */
final class TableRules {
    /** The most bytes of one column that the row formats before DYNAMIC can index. */
    private static final int COMPACT_KEY_PART = 767;

    private static final int LARGEST_COMPRESSIBLE_PAGE = 16384;

    private record KeyPart(String index, long bytes) {}

    private final CheckedServer upstream;
    private final CheckedServer downstream;
    private final InnoDbPages pages;
    private final boolean smallerPages;
    private final boolean strict;
    private final boolean requiresPrimaryKeys;
    private final boolean generatesPrimaryKeys;
    private final boolean forcesPrimaryKeys;
    private final boolean freezesCompressed;

    TableRules(CheckedServer upstream, CheckedServer downstream) {
        this.upstream = upstream;
        this.downstream = downstream;
        pages = InnoDbPages.of(downstream);
        smallerPages = pages.size() < InnoDbPages.of(upstream).size();
        Map<String, String> ofMariaDb =
                downstream.catalog().globals(List.of("innodb_force_primary_key", "innodb_read_only_compressed"));
        forcesPrimaryKeys = "ON".equals(ofMariaDb.get("innodb_force_primary_key"));
        freezesCompressed = "ON".equals(ofMariaDb.get("innodb_read_only_compressed"));
        strict = staysOn("innodb_strict_mode");
        requiresPrimaryKeys = staysOn("sql_require_primary_key");
        generatesPrimaryKeys = staysOn("sql_generate_invisible_primary_key");
    }

    /** Whether a switch is on for the node's DDL, which turns it off where the account may. */
    private boolean staysOn(String name) {
        Session session = downstream.session();
        List<Boolean> value = downstream.listOrNone("SELECT @@SESSION." + name, row -> row.getBoolean(1));
        return value.contains(true)
                && session.attempt("SET SESSION " + name + " = OFF").isPresent();
    }

    List<Obstacle> against(TableName table, SetMultimap<Feature, String> features, int leastRowBytes) {
        List<Obstacle> obstacles = new ArrayList<>();
        if (requiresPrimaryKeys && !features.containsKey(Feature.PRIMARY)) {
            obstacles.add(bySetting("has no primary key", "sql_require_primary_key"));
        }
        if (features.containsEntry(Feature.ENGINE, "innodb") && downstream.has(Trait.STORAGE_ENGINES)) {
            if (generatesPrimaryKeys && !features.containsKey(Feature.PRIMARY)) {
                obstacles.add(
                        bySetting("would get a key that it lacks upstream", "sql_generate_invisible_primary_key"));
            }
            if (forcesPrimaryKeys && !upstream.catalog().facts(table).isStoredInKeyOrder()) {
                obstacles.add(Obstacle.mendedBySql(
                        "has no primary key, and the downstream has innodb_force_primary_key on",
                        "SET PERSIST innodb_force_primary_key = OFF"));
            }
            if (freezesCompressed
                    && (features.containsEntry(Feature.ROW_FORMAT, "compressed")
                            || features.containsKey(Feature.KEY_BLOCK_SIZE))) {
                obstacles.add(Obstacle.mendedBySql(
                        "is compressed, and the downstream has innodb_read_only_compressed on",
                        "SET PERSIST innodb_read_only_compressed = OFF"));
            }
            addPageLimits(table, features, leastRowBytes, obstacles);
        }
        return obstacles;
    }

    private Obstacle bySetting(String problem, String variable) {
        return Obstacle.mendedBySql(
                "%s, and the account may not turn the downstream's %s off".formatted(problem, variable),
                Fixes.pastSwitch(downstream, variable, "SESSION_VARIABLES_ADMIN"));
    }

    private void addPageLimits(
            TableName table, SetMultimap<Feature, String> features, int leastRowBytes, List<Obstacle> obstacles) {
        String pageSize = "the downstream's innodb_page_size of " + pages.size();
        if (leastRowBytes > pages.maxRowBytes() && smallerPages) {
            obstacles.add(Obstacle.of(
                    "has rows too long for " + pageSize,
                    "initialize the downstream with the upstream's innodb_page_size"));
        } else if (leastRowBytes > pages.maxRowBytes() && strict) {
            obstacles.add(bySetting("has rows that may be too long for a page", "innodb_strict_mode"));
        }
        if (features.containsEntry(Feature.ROW_FORMAT, "compressed")) {
            if (pages.size() > LARGEST_COMPRESSIBLE_PAGE
                    || features.get(Feature.KEY_BLOCK_SIZE).stream()
                            .anyMatch(size -> Integer.parseInt(size) * 1024 > pages.size())) {
                obstacles.add(
                        Obstacle.needsAnotherDefinition("is compressed in a way that does not go with " + pageSize));
            } else if (!downstream.isOn("innodb_file_per_table") && !features.containsKey(Feature.TABLESPACE)) {
                obstacles.add(Obstacle.mendedBySql(
                        "is compressed, and the downstream has innodb_file_per_table off",
                        "SET PERSIST innodb_file_per_table = ON"));
            }
        }
        String rowFormat = downstream.variable("innodb_default_row_format");
        boolean compact = !features.containsKey(Feature.ROW_FORMAT) && !rowFormat.equals("dynamic");
        if (!smallerPages && !compact) {
            return;
        }
        Multimaps.index(keyParts(table), KeyPart::index).asMap().forEach((index, parts) -> {
            if (parts.stream().mapToLong(KeyPart::bytes).sum() > pages.maxKeyBytes()) {
                obstacles.add(Obstacle.needsAnotherDefinition(
                        "has the index %s, which is too long for %s".formatted(index, pageSize)));
            } else if (compact && parts.stream().anyMatch(part -> part.bytes() > COMPACT_KEY_PART)) {
                obstacles.add(Obstacle.mendedBySql(
                        "has the index %s, which is too long for the downstream's innodb_default_row_format of %s"
                                .formatted(index, rowFormat),
                        "SET PERSIST innodb_default_row_format = DYNAMIC"));
            }
        });
    }

    private List<KeyPart> keyParts(TableName table) {
        String query = """
                SELECT s.index_name, CASE WHEN s.sub_part IS NOT NULL THEN s.sub_part * IFNULL(cs.maxlen, 1)
                    WHEN c.data_type IN ('char', 'varchar', 'binary', 'varbinary') THEN c.character_octet_length
                    WHEN c.data_type = 'bigint' THEN 8 WHEN c.data_type IN ('int', 'datetime', 'timestamp') THEN 4 ELSE 1 END
                FROM information_schema.statistics s
                JOIN information_schema.columns c ON c.table_schema = ? AND c.table_name = ? AND c.column_name = s.column_name
                LEFT JOIN information_schema.character_sets cs ON cs.character_set_name = c.character_set_name
                WHERE s.table_schema = ? AND s.table_name = ? AND s.index_type = 'BTREE'
                """;
        Object[] parameters = {table.schema(), table.table(), table.schema(), table.table()};
        return upstream.session().list(query, row -> new KeyPart(row.getString(1), row.getLong(2)), parameters);
    }
}
