package io.drainer.engine.apply;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.spi.SinkConnection;
import io.drainer.state.CopyState;
import java.util.List;
import java.util.Set;

/** Loads the tables that the change stream alone cannot bring about, because they had rows before it. */
public interface Copier {
    /** For a sink that records changes and holds no tables. */
    Copier NONE = new Copier() {};

    /** Whether a pending table can be copied at all. */
    default boolean canCopy() {
        return false;
    }

    /** Whether a node with no checkpoint begins by copying all its tables. */
    default boolean copiesAtFirstStart() {
        return false;
    }

    /**
     * Notes that tables join the node, and with them any database that it does not have yet. Changes nothing.
     *
     * @param claims the node's present claims
     */
    default CopyState adding(CopyState state, Set<TableName> tables, Set<TableName> claims) {
        return state;
    }

    /** Refuses if a copy into these names would overwrite rows. */
    default void requireEmpty(Set<TableName> tables) {}

    /** Refuses if copying these replicated tables again would lose what the upstream no longer has. */
    default void requireReplaceable(Set<TableName> tables) {}

    /**
     * Describes the columns, indexes, partitioning and triggers that only the downstream has, and that copying these tables
     * again would destroy, in them or in those that have to be copied with them.
     *
     * @param claims the node's present claims
     * @param changing names that a statement is about to drop or change in these tables, so that the upstream may lack them
     */
    default List<String> lostByCopying(Set<TableName> tables, Set<TableName> claims, Set<String> changing) {
        return List.of();
    }

    /** The targets whose definitions may name these upstream tables: views, and tables with a foreign key to one. */
    default Set<TableName> dependents(Set<TableName> upstreamTables) {
        return Set.of();
    }

    /** Starts on the pending names. */
    default Run start(Site site) {
        throw new DrainerException(
                ErrorCode.CHECKPOINT_UNUSABLE,
                "tables are still to be copied, which takes the MySQL upstream and downstream that the copy began with",
                "use 'drainer run' with those");
    }

    /** A copy in progress. */
    interface Run extends AutoCloseable {
        /** Works for a moment, and records what has been finished. */
        void step();

        /** Whether anything has been copied, or tried in earnest. Until then an outage must not count as over. */
        boolean hasBegun();

        @Override
        void close();
    }

    /** What the applier lends to a copy. For the thread that steps it, unless said otherwise. */
    interface Site {
        Progress progress();

        CopyState state();

        void save(CopyState next);

        /** The node's claims. */
        Set<TableName> claimed();

        void claim(Set<TableName> tables);

        /** Runs DDL that is harmless to repeat. */
        void execute(Entry.Sql statement);

        /** Runs DDL on a claimed table through a {@linkplain #connect further connection}. For any thread. */
        void execute(SinkConnection connection, Entry.Sql statement);

        /** A further connection, fenced as the applier's own is. For any thread. */
        SinkConnection connect(int slot);
    }
}
