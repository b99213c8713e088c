package io.drainer.spi;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Progress;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * An upstream. Creating one contacts nothing. Each method does, and throws {@link OutageException} if the upstream is
 * down and {@link DrainerException} if a person is needed.
 */
public interface Source {
    /** Where the upstream is, for messages. */
    String location();

    /** The id of the upstream that is there now, as in {@link Progress}; empty if only the stream tells. */
    Optional<String> id();

    /** Resolves the configured start. It counts only for a node that has no checkpoint. */
    Progress configuredStart();

    /** The end of what the upstream has committed, as a position of the same kind as {@code like}. */
    Position head(Position like);

    /** The tables and views that exist now, outside the system schemas; empty if they show only in the stream. */
    Optional<List<TableName>> tables();

    /**
     * The position check: returns if this upstream is the one that {@code from} belongs to, holds all that we hold, and
     * can still send all that follows. Never waits for new transactions.
     */
    void requireContinues(Progress from);

    /**
     * Streams what follows {@code from}, for which {@link #requireContinues} has just passed. The first entry is a Bind
     * if the upstream's id is not the one in {@code from}.
     *
     * @param wanted the rows of other tables are passed over without being decoded
     */
    SourceStream open(Progress from, Predicate<TableName> wanted);
}
