package io.drainer.mysql.binlog;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.Progress;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import io.drainer.mysql.server.Endpoint;
import io.drainer.spi.SourceStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Keeps what a source writes, as the relay log would. */
public final class Collected implements EntryOutput {
    private final Progress from;
    private final List<Entry> entries = new ArrayList<>();

    Collected(Progress from) {
        this.from = from;
    }

    static MySqlSource source(Endpoint endpoint) {
        return new MySqlSource(new MySqlSourceSettings(endpoint, new MySqlSourceSettings.Start.Latest()));
    }

    /** The server's present end, by GTID or by file and offset. */
    static Progress now(MySqlServer server, boolean byGtid) {
        Position gtids = server.kind() == ServerKind.MARIADB
                ? DomainGtids.parse(server.gtidExecuted())
                : GtidSet.parse(server.gtidExecuted());
        return Progress.at(
                source(server.endpoint()).id().orElseThrow(), byGtid ? gtids : Position.parse(server.binlogOffset()));
    }

    /** Checks the position, and reads all that the server has after it. */
    static Collected read(MySqlSource source, Progress from, Predicate<TableName> wanted) {
        source.requireContinues(from);
        Collected collected = new Collected(from);
        try (SourceStream stream = source.open(from, wanted)) {
            collected.pollUntil(stream, source.head(from.position()));
        }
        return collected;
    }

    static Collected read(MySqlServer server, Progress from) {
        return read(source(server.endpoint()), from, table -> true);
    }

    /** What the statements, run on one connection, give by GTID. */
    public static Collected after(MySqlServer server, String... statements) {
        Progress from = now(server, true);
        server.execute(statements);
        return read(server, from);
    }

    void pollUntil(SourceStream stream, Position head) {
        while (!progress().position().covers(head)) {
            boolean idle = stream.poll(this);
            assertThat(!idle || progress().position().covers(head))
                    .as("the upstream has nothing more at %s, short of %s", progress(), head)
                    .isTrue();
        }
    }

    @Override
    public void write(Entry entry) {
        entries.add(entry);
    }

    @Override
    public long mark() {
        return entries.size();
    }

    @Override
    public void rewind(long mark) {
        entries.subList((int) mark, entries.size()).clear();
    }

    /** After the last whole unit. */
    Progress progress() {
        Progress boundary = from;
        Progress running = from;
        for (Entry entry : entries) {
            running = running.after(entry);
            boundary = entry.endsUnit() ? running : boundary;
        }
        return boundary;
    }

    public <T extends Entry> List<T> all(Class<T> kind) {
        return entries.stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    /** Such as "Begin Rows Commit". */
    String shape() {
        return entries.stream().map(entry -> entry.getClass().getSimpleName()).collect(joining(" "));
    }

    List<RowChange> changes() {
        return all(Entry.Rows.class).stream()
                .flatMap(rows -> rows.changes().stream())
                .toList();
    }

    List<Row> inserted() {
        return Lists.transform(changes(), change -> ((RowChange.Insert) change).after());
    }

    /** The first column of the inserted rows. */
    List<Long> ids() {
        return Lists.transform(inserted(), row -> ((Value.Signed) row.get(0)).value());
    }
}
