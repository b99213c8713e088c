package io.drainer.mysql.copy;

import com.google.common.collect.ImmutableList;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.Engine;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.TableKind;
import io.drainer.mysql.adapt.Adaptation;
import io.drainer.mysql.adapt.DdlAdapter;
import io.drainer.mysql.adapt.Loss;
import io.drainer.mysql.ddl.SqlMode;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Purpose;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.PrintedTable;
import io.drainer.spi.copy.TargetCatalog;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads the tables that a copy finds in MySQL or TiDB. */
public final class MySqlTargetCatalog extends MySqlCopyCatalog implements TargetCatalog {
    private final Map<String, String> mappedCollations;

    /** @param mappedCollations the user's {@code [syncer.collations]} */
    public MySqlTargetCatalog(Endpoint endpoint, Map<String, String> mappedCollations) {
        super(Session.open("downstream", endpoint, Purpose.COPY_TARGET));
        this.mappedCollations = mappedCollations;
    }

    @Override
    public Entry.Sql restated(Entry.Sql statement) {
        Adaptation adapted = new DdlAdapter(server, mappedCollations).adapt(statement);
        if (adapted.stops()) {
            List<Loss> losses = adapted.losses().stream().filter(Loss::stops).toList();
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    losses.stream().map(Loss::problem).collect(Collectors.joining("; and ", "it ", "")),
                    losses.stream().map(Loss::remedy).distinct().collect(Collectors.joining("; ")));
        }
        return adapted.statement()
                .withSetting("sql_mode", SqlMode.literal(SqlMode.on(adapted.statement(), server.flavour())));
    }

    @Override
    public List<Entry.Sql> emptying(TableDefinition table, TableName spelling) {
        if (table.storage() == Engine.ARCHIVE) {
            return remaking(table, spelling);
        }
        // TRUNCATE would empty the tables whose rows a MERGE or FEDERATED table shows. A sequence's row is replaced.
        return table.storage().holdsRows() && table.kind() != TableKind.SEQUENCE
                ? List.of(sql.statement("TRUNCATE TABLE " + SqlText.quote(spelling)))
                : List.of();
    }

    /** An ARCHIVE table cannot be truncated, so it is made anew as it is. */
    private List<Entry.Sql> remaking(TableDefinition table, TableName spelling) {
        server.execute("SET character_set_results = NULL");
        PrintedTable printed = printed(table.name());
        if (!printed.hasNextNumber() && !hasRows(table.name())) {
            return List.of();
        }
        PrintedTable exact = new ExactColumns(server, table.name(), table).corrected(printed);
        return ImmutableList.<Entry.Sql>builder()
                .addAll(PrintedSql.removal(table.name()))
                .add(sql.table(spelling, exact.withoutNextNumber().named(spelling)))
                .build();
    }

    /** TiDB has its own names for foreign keys, and no index of it gives way to another. */
    @Override
    public boolean hasImplicitIndexes() {
        return server.has(Trait.INNODB_FOREIGN_KEYS);
    }
}
