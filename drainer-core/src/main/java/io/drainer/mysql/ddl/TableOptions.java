package io.drainer.mysql.ddl;

import com.google.common.collect.Iterables;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The options of a statement about a table that say how it is stored, or how it is to be changed. */
public final class TableOptions {
    private final TableClause options;

    TableOptions(List<TableClause> clauses) {
        this.options = clauses.get(clauses.size() - 1);
    }

    /** The statement with ALGORITHM and LOCK left to the server; the same instance if it demands nothing of them. */
    public static Entry.Sql withAnyMethod(Entry.Sql sql, Ddl.ChangeTable change) {
        TableOptions options = new TableOptions(ClauseReader.read(sql, change));
        SqlEditor editor = new SqlEditor(sql);
        for (Ddl.Option option : Iterables.concat(options.values("ALGORITHM"), options.values("LOCK"))) {
            if (Set.of("instant", "nocopy", "inplace", "none", "shared").contains(option.value())) {
                editor.set(option, "", "DEFAULT");
            }
        }
        return editor.result();
    }

    /** Whether it is TiDB's statement that gives a table, or all tables of a database, copies in TiFlash. */
    public static boolean setsTiFlashReplica(Entry.Sql sql) {
        Cursor in = new Cursor(sql);
        return Statements.isFromTidb(sql) && in.sees("ALTER") && in.seek("SET", "TIFLASH", "REPLICA");
    }

    /** Whether the statement empties or exchanges single partitions, and so depends on which rows these hold. */
    public static boolean picksRowsByPartition(Entry.Sql sql, Ddl.ChangeTable change) {
        TableOptions options = new TableOptions(ClauseReader.read(sql, change));
        return options.has("EXCHANGE", "PARTITION")
                || (options.has("TRUNCATE", "PARTITION") && !options.has("PARTITION", "ALL"));
    }

    Cursor words() {
        return options.words();
    }

    boolean has(String... sequence) {
        return options.has(sequence);
    }

    /** Whether it replaces partitions with others that have VALUES IN. */
    boolean reorganizesLists() {
        return has("REORGANIZE", "PARTITION") && options.tokens().stream().anyMatch(token -> token.is("IN"));
    }

    Ddl.@Nullable Option engine() {
        return Iterables.getLast(values("ENGINE"), null);
    }

    /**
     * Unlike a foreign key's parent, an unqualified member is in the default database. A server that prints a definition
     * leaves out the table's own database, so a printed one must be read with that as the default.
     */
    List<Name> mergeMembers(Name table) {
        Cursor in = words();
        String implied = in.defaultDatabase().isEmpty() ? table.value().schema() : in.defaultDatabase();
        List<Name> members = new ArrayList<>();
        while (in.find("UNION")) {
            in.accept("=");
            in.list().forEach(member -> members.add(member.name(implied)));
        }
        return members;
    }

    private List<Ddl.Option> values(String option) {
        List<Ddl.Option> values = new ArrayList<>();
        for (Cursor in = words(); in.find(option); ) {
            in.accept("=");
            if (in.peek(0).isName() || in.peek(0).type() == Token.Type.STRING) {
                values.add(new Ddl.Option(in.optionValue(), in.previous()));
            }
        }
        return values;
    }
}
