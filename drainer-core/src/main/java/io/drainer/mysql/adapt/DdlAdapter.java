package io.drainer.mysql.adapt;

import com.google.common.collect.ImmutableList;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.VersionComments;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.server.catalog.TableFacts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Restates statements for one downstream. It reads that server's catalog, and changes nothing there.
 *
 * <p>A statement is restated only where its meaning is certain. A part that makes values or keys and cannot be kept is a
 * {@link Loss} that stops. A part that only refuses rows, hides something or saves space is left out with a warning.
 */
public final class DdlAdapter {
    /**
     * Each step reads what the one before has written. Conditions go before anything is made of the clauses that they guard.
     * A JSON column gets its check before checks are named, and those are settled before a column is redefined in our words,
     * which drops none. Defaults are restated after that, since a redefinition may bring one.
     */
    private static final List<Consumer<Draft>> STEPS = List.of(
            StatementOptions::restate,
            Conditions::resolve,
            ColumnTypes::restate,
            CheckConstraints::restate,
            Redefinitions::restate,
            ColumnDefaults::restate,
            Indexes::restate,
            StorageOptions::restate,
            Operators::restate);

    private final Session downstream;
    private final ReservedWords reservedWords;
    private final CollationMapping collations;

    /** @param collations the user's {@code [syncer.collations]} */
    public DdlAdapter(Session downstream, Map<String, String> collations) {
        this.downstream = downstream;
        this.reservedWords = new ReservedWords(downstream);
        this.collations = new CollationMapping(downstream, new Catalog(downstream), collations);
    }

    /** Restates a statement that has the downstream's names, and says what it meant on the server that wrote it. */
    public Adaptation adapt(Entry.Sql sql) {
        Ddl ddl = DdlReader.read(sql);
        ExistingTable table = new ExistingTable(downstream, ddl);
        Adaptation adapted = Adaptation.of(withCommentsResolved(sql));
        for (Consumer<Draft> step : stepsFor(sql)) {
            adapted = adapted.then(statement -> {
                Draft draft = new Draft(statement, downstream, table);
                step.accept(draft);
                return draft.result();
            });
        }
        adapted = adapted.then(statement -> collations.restate(statement, table));
        // A server logs such a statement although it finds the table, which the user may have made by hand here.
        return adapted.stops()
                        && ddl instanceof Ddl.CreateTable create
                        && create.conditional()
                        && new TableFacts(downstream, create.table().value()).exists()
                ? Adaptation.nothing(sql)
                : adapted;
    }

    /** The statements that the downstream needs in place of a restated one; none if it takes that whole. */
    public List<Entry.Sql> steps(Entry.Sql restated) {
        return ColumnDefaults.inTwoSteps(draft(restated));
    }

    /**
     * What a statement, as the upstream wrote it, does to the rows of its table that the downstream would do otherwise, as a
     * predicate. This reads rows, and makes sense only before the statement has run.
     */
    public Optional<String> whyRowsWouldDiffer(Entry.Sql written) {
        return Conversions.unlike(draft(written));
    }

    private Draft draft(Entry.Sql sql) {
        return new Draft(sql, downstream, new ExistingTable(downstream, DdlReader.read(sql)));
    }

    /** The upstream step leaves the comments of MySQL 8 and TiDB, which those servers all run. */
    private Entry.Sql withCommentsResolved(Entry.Sql sql) {
        boolean runsAll = downstream.has(Trait.DATA_DICTIONARY) || !downstream.has(Trait.MYSQL_PARSER);
        return runsAll ? sql : VersionComments.resolved(sql);
    }

    /** TiDB is written to as a MySQL 8, and what it makes of MySQL's statements is seen to later. */
    private List<Consumer<Draft>> stepsFor(Entry.Sql sql) {
        Flavour writer = Statements.writer(sql);
        boolean alike = downstream.has(Trait.MYSQL_PARSER)
                ? writer.traits().equals(downstream.flavour().traits())
                : !writer.has(Trait.MARIADB_GRAMMAR);
        if (alike && Statements.isFromTidb(sql)) {
            return List.of();
        }
        return ImmutableList.<Consumer<Draft>>builder()
                .add(reservedWords::quote)
                .addAll(alike ? List.of() : STEPS)
                .build();
    }
}
