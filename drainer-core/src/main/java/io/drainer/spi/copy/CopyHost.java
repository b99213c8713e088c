package io.drainer.spi.copy;

import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.spi.TableConnection;
import io.drainer.state.CopyState;
import java.util.Map;
import java.util.Set;

/** The node's checkpoint, claims and connection, as a copy uses them. For the thread that steps it, unless said otherwise. */
public interface CopyHost {
    Progress progress();

    CopyState state();

    void save(CopyState next);

    NodeId node();

    /** The claims of all nodes, read afresh. */
    Map<TableName, NodeId> claims();

    /** Those that this node holds. */
    Set<TableName> claimed();

    void claim(Set<TableName> tables);

    /** Runs DDL that is harmless to repeat. */
    void execute(Entry.Sql statement);

    /** Runs DDL on a claimed table through a {@linkplain #connect further connection}. For any thread. */
    void execute(TableConnection connection, Entry.Sql statement);

    /** A further connection, fenced as the applier's own is. For any thread. */
    TableConnection connect(int slot);
}
