package io.drainer.engine.copy;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.ListedTable;
import io.drainer.spi.ContentionException;
import io.drainer.spi.TableSession;
import io.drainer.spi.copy.UpstreamCatalog;
import io.drainer.state.CopyState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * Copies what holds no rows: databases with their routines and events, views, and the absence of a name. None of that has
 * snapshots. Its position is one that was read between two equal readings.
 */
final class DefinitionCopy {
    private record Reading<T>(T value, Position position) {}

    private final CopyRound round;
    private final Copier copier;
    private final Filter filter;
    private final TableSession session;
    private final UpstreamCatalog upstream;

    DefinitionCopy(CopyRound round) {
        this.round = round;
        this.copier = round.copier;
        this.filter = copier.filter;
        this.session = round.session;
        this.upstream = round.upstream;
    }

    Map<TableName, Position> copyDatabases() {
        Map<TableName, Position> done = new HashMap<>();
        for (TableName database : round.pending(name -> name.table().isEmpty())) {
            steady(() -> round.map.databases(upstream.databases()).get(database).stream()
                            .map(name -> upstream.database(name, filter.takesDatabaseWhole(name)))
                            .toList())
                    .ifPresent(reading -> {
                        reading.value().forEach(this::create);
                        done.put(database, reading.position());
                    });
        }
        createRoutedDatabases();
        return done;
    }

    /** Those that routes fill with single tables. Each gets the defaults of the first database that it has a table of. */
    private void createRoutedDatabases() {
        Map<String, String> models = new TreeMap<>();
        for (TableName target : round.pending(round.sources::containsKey)) {
            ListedTable source = round.sources.get(target).get(0);
            String home = source.name().schema();
            String routed = filter.route(source.name()).schema();
            if (!routed.equals(filter.routeDatabase(home))
                    && filter.rulesFor(source.name()).takesCreation(source.isView())) {
                models.putIfAbsent(routed, home);
            }
        }
        models.forEach((name, model) -> session.execute(upstream.databaseLike(name, model)));
    }

    /** No statement names the collation that a routine takes from its database, so the database has it meanwhile. */
    private void create(UpstreamCatalog.Database database) {
        String target = filter.routeDatabase(database.name());
        filter.apply(database.create()).forEach(session::execute);
        String collation = database.collation();
        for (UpstreamCatalog.Program program : database.programs()) {
            filter.apply(program.drop()).forEach(session::execute);
            for (Entry.Sql create : filter.apply(program.create())) {
                collation = changeCollation(target, collation, program.collation());
                session.execute(create);
            }
        }
        changeCollation(target, collation, database.collation());
    }

    @CanIgnoreReturnValue
    private String changeCollation(String database, String from, String to) {
        if (!from.equals(to)) {
            session.execute(upstream.collating(database, to));
        }
        return to;
    }

    /** A name that the upstream no longer has is copied too: as its absence. */
    Map<TableName, Position> dropVanished() {
        Set<TableName> unlisted = round.pending(name -> !name.table().isEmpty() && !round.sources.containsKey(name));
        if (unlisted.isEmpty()) {
            return Map.of();
        }
        return steady(() -> Sets.intersection(
                        unlisted, copier.map(upstream.tableNames()).targets()))
                .map(reappeared -> {
                    Set<TableName> vanished = Sets.difference(unlisted, reappeared.value());
                    if (!copier.rules.keepsAll()) {
                        Sets.intersection(vanished, round.existing).forEach(this::remove);
                    }
                    return Maps.toMap(vanished, name -> reappeared.position());
                })
                .orElse(ImmutableMap.of());
    }

    /** To be called once the tables are there. It saves the checkpoint itself. */
    void copyViews() {
        Map<TableName, Reading<List<Entry.Sql>>> readings = new TreeMap<>();
        for (TableName view : round.pending(round::isView)) {
            readView(round.sources.get(view).get(0).name()).ifPresent(reading -> readings.put(view, reading));
        }
        Map<TableName, DrainerException> failures = replaceViews(Maps.transformValues(readings, Reading::value));
        // The tables that a view reads may lack a column, or not be there, until the stream has reached its position.
        Map<TableName, Position> positions = Maps.transformValues(readings, Reading::position);
        CopyState state = session.copyState();
        Set<TableName> hopeless = Sets.intersection(failures.keySet(), state.deferred());
        session.save(state.copied(positions)
                .deferring(Maps.filterKeys(positions, failures::containsKey))
                .restarting(hopeless));
        if (!hopeless.isEmpty()) {
            TableName view = hopeless.iterator().next();
            throw refusal(view, requireNonNull(failures.get(view)));
        }
    }

    private Optional<Reading<List<Entry.Sql>>> readView(TableName source) {
        try {
            return steady(() -> filter.apply(upstream.view(source)));
        } catch (DrainerException e) {
            throw e.code() == ErrorCode.SERVER_REJECTED ? refusal(source, e) : e;
        }
    }

    /** Returns the failures. A view may read another, so those that fail are tried again while any succeeds. */
    private Map<TableName, DrainerException> replaceViews(Map<TableName, List<Entry.Sql>> views) {
        Map<TableName, DrainerException> failures = new TreeMap<>();
        views.forEach((view, statements) -> {
            try {
                for (Entry.Sql create : statements) {
                    remove(view);
                    session.execute(create);
                }
            } catch (DrainerException e) {
                failures.put(view, e);
            }
        });
        return failures.size() == views.size() ? failures : replaceViews(Maps.filterKeys(views, failures::containsKey));
    }

    private static DrainerException refusal(TableName view, DrainerException reason) {
        return new DrainerException(
                reason.code(),
                "the view %s cannot be copied: %s".formatted(view, reason.problem()),
                "mend it upstream, or take what it reads into the filter, or leave it out with ignore-table; then start again",
                reason);
    }

    private void remove(TableName target) {
        copier.reader.removal(target).forEach(session::execute);
    }

    /** Empty if it is changing just now. */
    private <T> Optional<Reading<T>> steady(Supplier<T> read) {
        try {
            Reading<T> reading = new Reading<>(read.get(), upstream.position(session.progress()));
            return read.get().equals(reading.value()) ? Optional.of(reading) : Optional.empty();
        } catch (ContentionException changing) {
            return Optional.empty();
        }
    }
}
