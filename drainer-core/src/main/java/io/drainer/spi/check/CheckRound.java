package io.drainer.spi.check;

import java.util.Optional;
import java.util.function.Supplier;

/**
 * Takes the verdicts of one round of checks. A failure does not end the round, so that the user learns of all at once. If
 * several verdicts come under one name, as from the two sides, the gravest stands.
 */
public interface CheckRound {
    void judge(CheckName name, Check check);

    /** Something that further checks need. If it cannot be had, the named check has failed. */
    <T> Optional<T> obtain(CheckName name, Supplier<T> fact);

    /** Whether {@code ignore-checks} names the check. The round itself makes such a check's verdict milder. */
    boolean waives(CheckName name);

    /** Has a connection closed when the round ends, however it does. */
    void closeAtEnd(Runnable close);
}
