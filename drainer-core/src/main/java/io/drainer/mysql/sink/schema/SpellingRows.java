package io.drainer.mysql.sink.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlFailure;
import io.drainer.mysql.server.SqlText;
import java.util.Collection;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How the upstream spells one node's tables and databases, kept in a downstream that ignores letter case. An account that may
 * not use the table goes without: every spelling is then unknown.
 */
record SpellingRows(DdlSession downstream, NodeId node) {
    private static final Logger LOG = LoggerFactory.getLogger(SpellingRows.class);
    private static final OwnTable TABLE = new OwnTable(
            "drainer_spellings",
            "node_id VARBINARY(128), folded VARBINARY(520), schema_name VARBINARY(256) NOT NULL,"
                    + " table_name VARBINARY(256) NOT NULL, PRIMARY KEY (node_id, folded)");
    private static final String ONE_ROW = " FROM " + TABLE.qualified() + " WHERE node_id = ? AND folded = ?";

    Optional<TableName> of(TableName name) {
        String query = "SELECT schema_name, table_name" + ONE_ROW;
        Session.RowReader<TableName> reader =
                row -> new TableName(new String(row.getBytes(1), UTF_8), new String(row.getBytes(2), UTF_8));
        return DdlSession.ifAvailable(() -> downstream.session().first(query, reader, node.value(), key(name)))
                .flatMap(found -> found);
    }

    void update(Collection<TableName> gone, Collection<TableName> spelt) {
        Session session = downstream.session();
        String replace = "REPLACE INTO " + TABLE.qualified() + " VALUES (?, ?, ?, ?)";
        try {
            gone.forEach(name -> TABLE.write(session, "DELETE" + ONE_ROW, node.value(), key(name)));
            spelt.forEach(name -> TABLE.write(session, replace, node.value(), key(name), name.schema(), name.table()));
        } catch (OutageException e) {
            throw downstream.failedAfterwards(SqlFailure.orThrow(e));
        } catch (DrainerException e) {
            // The statement itself has run, and a fault would tell the applier that it has not.
            LOG.debug("Could not note the spelling of {}", spelt, e);
        }
    }

    private String key(TableName name) {
        return SqlText.quote(downstream.fold(name));
    }
}
