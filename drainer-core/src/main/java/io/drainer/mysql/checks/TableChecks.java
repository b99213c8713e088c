package io.drainer.mysql.checks;

import io.drainer.mysql.checks.backlog.Backlog;
import io.drainer.mysql.checks.definition.DefinitionsCheck;
import io.drainer.mysql.checks.facts.Creations;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.checks.facts.TableOutline;
import io.drainer.mysql.checks.facts.TablePair;
import io.drainer.mysql.checks.server.DownstreamPrivilegesCheck;
import io.drainer.mysql.checks.shape.SeenShapes;
import io.drainer.mysql.checks.table.ConstraintNamesCheck;
import io.drainer.mysql.checks.table.EnginesCheck;
import io.drainer.mysql.checks.table.EventsCheck;
import io.drainer.mysql.checks.table.ForeignKeysCheck;
import io.drainer.mysql.checks.table.KeysCheck;
import io.drainer.mysql.checks.table.ReplayCheck;
import io.drainer.mysql.checks.table.TablesCheck;
import io.drainer.mysql.checks.table.TriggersCheck;
import io.drainer.mysql.server.Trait;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.CheckRound;
import io.drainer.spi.check.Startup;
import io.drainer.state.StartPoint;
import java.util.List;
import java.util.Optional;

/** The checks of a downstream's tables. They share one reading of the definitions, and one search of the backlog. */
record TableChecks(CheckRound round, Sides sides, Optional<CheckedMySql> upstream, Backlog backlog) {
    /** @param listed false if the tables are only known from the node's claims, which outlive a table that is dropped */
    void check(boolean listed) {
        TablesCheck fit = new TablesCheck(sides, backlog);
        Optional<List<TableOutline>> tables = round.obtain(CheckName.TABLES, () -> readTables(fit));
        checkCreations(tables.orElse(List.of()));
        if (tables.isPresent()) {
            if (listed) {
                round.judge(CheckName.TABLES, fit);
            }
            checkOutlines(tables.get());
        }
    }

    private List<TableOutline> readTables(TablesCheck fit) {
        Startup startup = sides.startup();
        SeenShapes shapes = new SeenShapes(sides.filter(), startup.claimName());
        List<TableOutline> tables = TablePair.readEach(sides, pair -> {
            fit.compare(pair);
            shapes.add(pair);
        });
        StartPoint start = startup.start();
        if (upstream.isPresent() && start != null && startup.forRun()) {
            shapes.finish(upstream.get().binlog(), start.state().progress().position());
            upstream.get().onShapes().accept(shapes);
        }
        return tables;
    }

    private void checkCreations(List<TableOutline> tables) {
        Creations creations = upstream.isPresent()
                        && (sides.startup().copies() || sides.startup().looksAhead())
                ? round.obtain(CheckName.DEFINITIONS, () -> new Creations(sides, backlog))
                        .orElse(null)
                : null;
        if (creations != null) {
            round.judge(CheckName.DEFINITIONS, new DefinitionsCheck(sides, creations, tables));
            if (sides.filter().hasRoutes()) {
                round.judge(
                        CheckName.CONSTRAINT_NAMES,
                        new ConstraintNamesCheck(
                                sides.requireUpstream(), sides.downstream(), sides.filter(), creations));
            }
        }
        round.judge(CheckName.DOWNSTREAM_PRIVILEGES, new DownstreamPrivilegesCheck(sides, creations));
    }

    private void checkOutlines(List<TableOutline> tables) {
        if (sides.downstream().has(Trait.STORED_PROGRAMS)) {
            round.judge(CheckName.TRIGGERS, new TriggersCheck(sides, tables));
            round.judge(CheckName.EVENTS, new EventsCheck(sides, tables));
        }
        round.judge(CheckName.KEYS, new KeysCheck(tables));
        round.judge(CheckName.ENGINES, new EnginesCheck(sides, tables, backlog));
        round.judge(CheckName.REPLAY, new ReplayCheck(sides.startup().start(), sides.upstream(), tables));
        if (upstream.isPresent()) {
            round.judge(CheckName.FOREIGN_KEYS, new ForeignKeysCheck(sides, tables, backlog));
        }
    }
}
