package io.drainer.mysql.binlog.event;

import io.drainer.checkpoint.TableName;
import io.drainer.model.EntryOutput;
import io.drainer.mysql.codec.MalformedBytesException;
import java.util.function.Predicate;

/** Writes out what lies between the start and the end of a transaction. */
final class TransactionBody {
    private final TableMaps tables;
    private final StatementReader statements;
    private final Savepoints savepoints = new Savepoints();

    TransactionBody(Predicate<TableName> wanted, UpstreamLookups upstream) {
        this.tables = new TableMaps(wanted);
        this.statements = new StatementReader(wanted, upstream);
    }

    void begin() {
        tables.endStatement();
        savepoints.clear();
    }

    void accept(Event event, EntryOutput output) {
        switch (event.type()) {
            case TABLE_MAP -> tables.announce(event);
            case WRITE_ROWS, UPDATE_ROWS, PARTIAL_UPDATE_ROWS, DELETE_ROWS -> RowsEvent.decode(event, tables, output);
            case QUERY, LOAD_QUERY -> statement(event, output);
            case CONTEXT, VIEW_CHANGE -> {}
            default -> requireIgnorable(event);
        }
    }

    static void requireIgnorable(Event event) {
        if (event.type() == EventType.INCIDENT) {
            throw new MalformedBytesException(
                    "the upstream logged an incident, so changes are missing from its binlog");
        }
        if (event.type() != EventType.UNKNOWN) {
            throw outOfPlace(event);
        }
        if (!event.isIgnorable()) {
            throw new MalformedBytesException("an event has the unknown type " + event.typeCode());
        }
    }

    static MalformedBytesException outOfPlace(Event event) {
        return new MalformedBytesException(
                "an event of type %s is out of place; a transaction lacks its start or its end"
                        .formatted(event.type()));
    }

    private void statement(Event event, EntryOutput output) {
        QueryEvent query = new QueryEvent(event);
        switch (query.kind()) {
            case SAVEPOINT -> savepoints.set(query.argument(), output);
            case ROLLBACK_TO -> savepoints.rollBackTo(query.argument(), output);
            case OTHER -> statements.read(query, event.writer()).forEach(output::write);
            case XA_START, XA_END -> {}
            case BEGIN, COMMIT, ROLLBACK, XA_COMMIT, XA_ROLLBACK ->
                throw new MalformedBytesException(query.kind() + " is out of place");
        }
    }
}
