package io.drainer.mysql.binlog.event;

/** A sign in MariaDB's binlog that changes may be missing, which the next few events confirm or dispel. */
sealed interface SuspectedGap permits CutTransaction, LoggedIncident {
    /** Takes the next event. False while the question is open, and throws if the stream must not go on. */
    boolean isDispelledBy(Event event);
}
