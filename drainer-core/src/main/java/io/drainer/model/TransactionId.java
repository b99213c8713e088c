package io.drainer.model;

import io.drainer.checkpoint.Position;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * Names one upstream transaction, closely enough to tell it from another that was given the same position after a reset.
 *
 * @param position its GTID, its commit ts, or the file and offset at which it ends. An empty transaction whose time
 *     differs from server to server has the id of the one before it, with its own GTID added.
 * @param commitMicros when it first committed, in Unix microseconds. Replicas of MySQL 8 keep this value. MySQL 5.7 and
 *     MariaDB tell only the second, and each of their replicas has its own.
 * @param length its size in the binlog where the position is an offset, so that its start can be found. By GTID on MySQL 5.7
 *     and MariaDB, the microseconds from its first change to its commit, since replicas keep the time of that change.
 *     Otherwise 0.
 */
public record TransactionId(Position position, long commitMicros, long length) {
    public Instant commitTime() {
        return Instant.EPOCH.plus(commitMicros, ChronoUnit.MICROS);
    }
}
