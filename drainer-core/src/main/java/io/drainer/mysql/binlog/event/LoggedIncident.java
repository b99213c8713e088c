package io.drainer.mysql.binlog.event;

import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;

/**
 * An incident that MariaDB has logged between two transactions. It has no GTID, so a dump by GTID sends it even to a
 * node whose position lies behind it. Only the events that follow tell: if the server leaves out a transaction because the
 * node has it, the incident is past.
 */
final class LoggedIncident implements SuspectedGap {
    private final Event incident;
    private long nextOffset;

    LoggedIncident(Event incident) {
        this.incident = incident;
        nextOffset = incident.endOffset();
    }

    @Override
    public boolean isDispelledBy(Event event) {
        EventType type = event.type();
        if (type == EventType.HEARTBEAT || type == EventType.ROTATE) {
            throw fault(incident);
        }
        if (event.isMadeUp() || event.startOffset() > nextOffset) {
            return true;
        }
        if (type.beginsTransaction()) {
            throw fault(incident);
        }
        nextOffset = event.endOffset();
        return false;
    }

    /** For an incident that stands between transactions. */
    static DrainerException fault(Event incident) {
        return new DrainerException(
                ErrorCode.UNDECODABLE_EVENT,
                "the upstream logged an incident at %s:%d, so changes are missing from its binlog"
                        .formatted(incident.file(), incident.startOffset()),
                ("find the tables in the upstream's error log, move past the incident with `drainer checkpoint set"
                                + " %s:%d`, and bring them in with `drainer recopy`")
                        .formatted(incident.file(), incident.endOffset()));
    }
}
