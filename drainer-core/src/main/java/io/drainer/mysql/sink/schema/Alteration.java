package io.drainer.mysql.sink.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.mysql.ddl.AlterSteps;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.Replacements;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.TableOptions;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.SqlFailure;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.PrintedTable;
import io.drainer.spi.SchemaChange;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a change to a table. Two tables with one definition can differ in their history: in how many columns were added
 * instantly since the last rebuild, and in which indexes the server made by itself. If the downstream refuses a statement for
 * such a reason, the same change is made another way.
 */
record Alteration(DdlSession downstream) {
    private static final Logger LOG = LoggerFactory.getLogger(Alteration.class);

    private static final Pattern HASHED = Pattern.compile("\\bPARTITION BY (LINEAR )?(HASH|KEY)");
    private static final Pattern QUOTED_IN_MESSAGE = Pattern.compile("'(.*)'", Pattern.DOTALL);

    /** See {@link SchemaChange#steps}. What TiDB has logged, TiDB takes as it is. */
    List<Value.Bytes> steps(Entry.Sql sql) {
        if (downstream.session().has(Trait.COMPOUND_ALTER)
                || Statements.isFromTidb(sql)
                || !(DdlReader.read(sql) instanceof Ddl.ChangeTable change)) {
            return List.of();
        }
        if (change.change() == Ddl.Change.CREATE_INDEX) {
            String index = Replacements.indexName(sql);
            return downstream.table(change.table().value()).servesForeignKey(index)
                    ? steps(replacing(index, sql, change))
                    : List.of();
        }
        return change.change() != Ddl.Change.ALTER
                ? List.of()
                : definition(change)
                        .map(definition -> AlterSteps.of(sql, change, definition))
                        .orElse(List.of());
    }

    private Optional<String> definition(Ddl.ChangeTable change) {
        return ServerError.unless(
                        ServerError.MISSING_TABLE,
                        downstream.table(change.table().value())::showCreate)
                .map(printed -> new String(printed, UTF_8));
    }

    /** TiDB has its own hash for KEY, and takes LINEAR HASH for HASH without keeping a sign of it. */
    private void requireSamePartitions(Entry.Sql sql, Ddl.ChangeTable change) {
        if (!downstream.session().has(Trait.STORAGE_ENGINES)
                && !Statements.isFromTidb(sql)
                && TableOptions.picksRowsByPartition(sql, change)
                && definition(change)
                        .filter(text ->
                                HASHED.matcher(PrintedTable.masked(text)).find())
                        .isPresent()) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "the statement %s names partitions by HASH or KEY, which may hold other rows downstream"
                            .formatted(Statements.excerpt(sql)),
                    "pass over it with `drainer skip`, and copy its tables again with `drainer recopy`");
        }
    }

    void run(Entry.Sql sql) {
        Ddl.ChangeTable change = (Ddl.ChangeTable) DdlReader.read(sql);
        requireSamePartitions(sql, change);
        try {
            downstream.run(sql);
        } catch (DrainerException e) {
            SqlFailure refusal = SqlFailure.orThrow(e);
            if (downstream.session().isClosed()) {
                throw e;
            }
            Entry.Sql other = otherWay(sql, change, refusal).orElseThrow(() -> e);
            LOG.info("Running {}, after {}", Statements.excerpt(other), refusal.describe());
            downstream.run(other);
        }
    }

    private Optional<Entry.Sql> otherWay(Entry.Sql sql, Ddl.ChangeTable change, SqlFailure refusal) {
        String message = Strings.nullToEmpty(refusal.cause().getMessage());
        if (refusal.error() == ServerError.EXCHANGE_MISMATCH
                && change.partner() != null
                && message.contains("INSTANT")) {
            // A rebuild changes neither definition nor rows, so the evidence stays as it is.
            for (Name table : List.of(change.table(), change.partner())) {
                rebuild(table.value());
            }
            return Optional.of(sql);
        }
        Matcher name = QUOTED_IN_MESSAGE.matcher(message);
        if (refusal.error() == ServerError.DUPLICATE_KEY_NAME && name.find()) {
            return downstream.table(change.table().value()).servesForeignKey(name.group(1))
                    ? Optional.of(replacing(name.group(1), sql, change))
                    : Optional.empty();
        }
        // No other method would get past a fault in the rows.
        return Optional.of(TableOptions.withAnyMethod(sql, change))
                .filter(relaxed -> !relaxed.equals(sql))
                .filter(relaxed -> !refusal.isAboutRows());
    }

    private void rebuild(TableName table) {
        List<String> clauses = Lists.newArrayList("FORCE");
        clauses.addAll(downstream.table(table).floatDefaultClauses());
        downstream.execute("ALTER TABLE " + SqlText.quote(table) + " " + String.join(", ", clauses));
    }

    /** The index that a server makes for a foreign key gives way to a new one. Loaded from a dump, it is a declared index. */
    private static Entry.Sql replacing(String index, Entry.Sql sql, Ddl.ChangeTable change) {
        return Replacements.droppingIndex(SqlText.quote(index), sql, change);
    }
}
