package io.drainer.mysql.checks.server;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import io.drainer.checkpoint.TableName;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import java.util.List;
import java.util.Optional;

/** The privileges that a statement cannot do without, by table; an empty table name stands for the database. */
final class DdlPrivileges {
    private final SetMultimap<TableName, String> needed = LinkedHashMultimap.create();

    private final boolean runsPrograms;

    private DdlPrivileges(boolean runsPrograms) {
        this.runsPrograms = runsPrograms;
    }

    /** A server without stored programs is sent no statement about one. */
    static SetMultimap<TableName, String> of(List<Ddl> statements, boolean runsPrograms) {
        DdlPrivileges privileges = new DdlPrivileges(runsPrograms);
        statements.forEach(privileges::add);
        return privileges.needed;
    }

    private void add(Ddl ddl) {
        if (ddl instanceof Ddl.Database database) {
            needed.put(new TableName(database.name(), ""), database.verb().name());
        } else if (ddl instanceof Ddl.CreateTable create) {
            need(create.table(), "CREATE");
            Optional.ofNullable(create.like()).ifPresent(model -> need(model, "SELECT"));
            create.parents().forEach(parent -> need(parent, "REFERENCES"));
        } else if (ddl instanceof Ddl.ChangeTable change) {
            switch (change.change()) {
                case TRUNCATE -> need(change.table(), "DROP");
                case CREATE_INDEX, DROP_INDEX -> need(change.table(), "INDEX");
                case DROP_PARTITION, TRUNCATE_PARTITION -> need(change.table(), "ALTER", "DROP");
                case ALTER, ADD_PARTITION, REORGANIZE_LISTS, REPLACE_FILES -> need(change.table(), "ALTER");
            }
            change.parents().forEach(parent -> need(parent, "REFERENCES"));
            Optional.ofNullable(change.newName()).ifPresent(name -> move(change.table(), name));
            Optional.ofNullable(change.partner()).ifPresent(partner -> move(partner, change.table()));
        } else if (ddl instanceof Ddl.Rename rename) {
            rename.moves().forEach(move -> move(move.from(), move.to()));
        } else if (ddl instanceof Ddl.Drop drop) {
            drop.names().forEach(name -> object(Ddl.Verb.DROP, drop.type(), name));
        } else if (ddl instanceof Ddl.Define define) {
            object(define.verb(), define.type(), define.name());
        }
    }

    private void move(Name from, Name to) {
        need(from, "ALTER", "DROP");
        need(to, "CREATE", "INSERT");
    }

    private void object(Ddl.Verb verb, Ddl.ObjectType type, Name name) {
        if (!runsPrograms && !type.isTableLike()) {
            return;
        }
        TableName database = new TableName(name.value().schema(), "");
        switch (type) {
            case TABLE, SEQUENCE -> need(name, verb.name());
            case VIEW -> need(name, verb == Ddl.Verb.DROP ? "DROP" : "CREATE VIEW");
            case EVENT -> needed.put(database, "EVENT");
            case PROCEDURE, FUNCTION, LIBRARY, PACKAGE, PACKAGE_BODY ->
                needed.put(database, verb == Ddl.Verb.CREATE ? "CREATE ROUTINE" : "ALTER ROUTINE");
        }
    }

    private void need(Name table, String... privileges) {
        needed.putAll(table.value(), List.of(privileges));
    }
}
