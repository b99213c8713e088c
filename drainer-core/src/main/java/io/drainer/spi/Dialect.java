package io.drainer.spi;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Mention;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Token;
import io.drainer.model.table.ColumnDefinition;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The language of an upstream's statements. Whatever reads or writes their text for the engine does it through this. */
public interface Dialect {
    /**
     * What the statement is, with all that it says about a table. A body is left unread.
     *
     * @throws DrainerException if its kind is known but its names cannot be read
     */
    Ddl read(Entry.Sql sql);

    /** The tables and routines in the body of a view, routine or event. */
    List<Mention> mentions(Entry.Sql sql, Ddl.Define definition);

    /** Every word and name in the statement, without quotation marks. */
    Set<String> words(Entry.Sql sql);

    /** Whether an ALTER TABLE could round or remove values in a table with these columns, without being refused. */
    boolean mayLoseValues(Entry.Sql sql, Ddl.ChangeTable alter, List<ColumnDefinition> columns);

    /** The statement as characters. */
    String text(Entry.Sql sql);

    /** Its start on one line and in quotation marks, for a message. */
    String excerpt(Entry.Sql sql);

    /** The statement with bytes and settings that agree, where a server has logged its own words under a client's settings. */
    Entry.Sql corrected(Entry.Sql logged);

    Rewrite rewrite(Entry.Sql sql);

    /** A statement under the settings of {@code cause} that drops those of these objects that exist. */
    Entry.Sql drop(Entry.Sql cause, Ddl.ObjectType type, List<TableName> names);

    /** Statements under the settings of {@code cause} that drop a table or view, even if foreign keys refer to it. */
    List<Entry.Sql> forceDrop(Entry.Sql cause, TableName name);

    /** A statement under the settings of {@code cause} that renames each key to its value, in order. */
    Entry.Sql rename(Entry.Sql cause, List<Map.Entry<TableName, TableName>> moves);

    /** Edits to one statement, at places that {@link #read} has found in it. All other bytes are kept. */
    interface Rewrite {
        void rename(Name name, TableName target);

        /** For a name of one part, such as that of a database or a constraint. */
        void rename(List<Token> spelling, String name);

        /** Gives a table in a query a second name. */
        void alias(Name table, String alias);

        /** Makes the statement do nothing if the table exists. */
        void makeConditional(Ddl.CreateTable create);

        /** Keeps an event from running. */
        void disable(Ddl.Option status);

        Entry.Sql result();
    }
}
