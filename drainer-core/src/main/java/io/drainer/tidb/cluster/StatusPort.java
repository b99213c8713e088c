package io.drainer.tidb.cluster;

import java.util.Optional;

/** TiDB's status port, which serves the schema as JSON. */
public interface StatusPort {
    /**
     * Reads one reply.
     *
     * @return empty if TiDB says that it has no such thing
     * @throws OutageException if no server answers
     */
    <T> Optional<T> get(String pathAndQuery, Http.ReplyParser<T> reader);
}
