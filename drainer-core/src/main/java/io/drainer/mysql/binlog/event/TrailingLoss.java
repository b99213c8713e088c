package io.drainer.mysql.binlog.event;

import io.drainer.checkpoint.DomainGtids;
import io.drainer.model.error.DrainerException;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes events of MariaDB up to a place where a position ends, and finds the first sign of lost changes that follows the
 * position's last transaction. Neither an incident nor a {@link CutTransaction} moves a position.
 */
public final class TrailingLoss implements Consumer<Event> {
    private final DomainGtids held;
    private @Nullable Event sign;

    public TrailingLoss(DomainGtids held) {
        this.held = held;
    }

    @Override
    public void accept(Event event) {
        if (showsHeldTransaction(event)) {
            sign = null;
        } else if (sign == null && showsLoss(event)) {
            sign = event;
        }
    }

    /** A dump makes up a list where it has passed over the position's last transaction of a domain. */
    private boolean showsHeldTransaction(Event event) {
        return event.type() == EventType.MARIADB_GTID
                ? GtidEvent.read(event).gtid() instanceof DomainGtids gtid && held.covers(gtid)
                : event.type() == EventType.GTID_LIST && event.isMadeUp();
    }

    /** A transaction that the position lacks was cut short, or the position would not end where it does. */
    private static boolean showsLoss(Event event) {
        return event.type() == EventType.INCIDENT
                || (event.type() == EventType.MARIADB_GTID && MariaDbGtid.mayOutlastCrash(event));
    }

    /** The stop for the sign, if there is one. After a crash, its remedy names {@code nextFile}. */
    public Optional<DrainerException> fault(String nextFile) {
        return Optional.ofNullable(sign)
                .map(event -> event.type() == EventType.INCIDENT
                        ? LoggedIncident.fault(event)
                        : CutTransaction.notRolledBack(event, nextFile));
    }
}
