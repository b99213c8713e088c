package io.drainer.relay;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Column;
import io.drainer.model.ColumnType;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.TransactionId;
import io.drainer.model.Value;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/** Generates change streams with every kind of entry, value and position. */
final class Entries {
    /** A stream of whole units, and the boundary that it starts from. */
    record ChangeStream(Progress start, List<Entry> entries) {}

    private static final Arbitrary<String> TEXTS =
            Arbitraries.of("", "a", "shop", "Zürich `'\\", "\0", "表😀", "x".repeat(200));
    private static final Arbitrary<Value.Bytes> BYTES =
            Arbitraries.bytes().array(byte[].class).ofMaxSize(140).map(Value.Bytes::new);
    private static final Arbitrary<Long> NUMBERS = Arbitraries.longs().between(4, 1L << 59);

    private Entries() {}

    static Arbitrary<ChangeStream> streams() {
        Arbitrary<Position> gtids = Combinators.combine(
                        Arbitraries.longs(), Arbitraries.of("", "tag"), NUMBERS, Arbitraries.of(0, 0, 3))
                .as((server, tag, first, more) -> GtidSet.of(Map.of(
                        new GtidSet.Origin(new UUID(server, ~server), tag),
                        List.of(new GtidSet.Interval(first, first + more)))));
        Arbitrary<Position> offsets = Combinators.combine(Arbitraries.of("binlog.000001", "a.b.1000000"), NUMBERS)
                .as(BinlogOffset::new);
        Arbitrary<Position> domains = Combinators.combine(Arbitraries.longs(), Arbitraries.of("", ",5-2-9,5-1-3"))
                .as((sequence, fallen) -> DomainGtids.parse(new DomainGtids.Gtid(0, 0xFFFF_FFFFL, sequence) + fallen));
        return Arbitraries.oneOf(
                streamsOf(gtids), streamsOf(domains), streamsOf(offsets), streamsOf(NUMBERS.map(CommitTimestamp::new)));
    }

    private static Arbitrary<ChangeStream> streamsOf(Arbitrary<Position> positions) {
        Arbitrary<List<Entry>> xa = Arbitraries.oneOf(
                Arbitraries.just(List.of()),
                TEXTS.map(xid -> List.of(new Entry.Prepared(xid))),
                TEXTS.map(xid -> List.of(new Entry.Resolved(xid))));
        Arbitrary<Entry> statements = Combinators.combine(
                        BYTES, TEXTS, Arbitraries.maps(TEXTS, TEXTS).ofMaxSize(3))
                .as(Entry.Sql::new);
        Arbitrary<List<Entry>> transactions = Combinators.combine(
                        Combinators.combine(positions, Arbitraries.longs(), NUMBERS)
                                .as(TransactionId::new),
                        statements.list().ofMaxSize(1),
                        rows().list().ofMaxSize(3),
                        xa)
                .as((id, ddl, rows, outcome) -> ImmutableList.copyOf(Iterables.concat(
                        List.of(new Entry.Begin(id)), ddl, rows, outcome, List.of(new Entry.Commit()))));
        Arbitrary<List<Entry>> units = Arbitraries.oneOf(
                transactions,
                transactions,
                positions.map(position -> List.of(new Entry.Advance(position))),
                positions.map(position -> List.of(new Entry.Bookmark("at " + position), new Entry.Advance(position))),
                Arbitraries.of("one", "another").map(id -> List.of(new Entry.Bind(id))));
        return Combinators.combine(positions, units.list().ofMinSize(1).ofMaxSize(6))
                .as((start, each) ->
                        new ChangeStream(Progress.at("one", start), ImmutableList.copyOf(Iterables.concat(each))));
    }

    private static Arbitrary<Entry> rows() {
        Arbitrary<Column> columns = Combinators.combine(
                        Arbitraries.of("id", "größe").injectNull(0.3),
                        Arbitraries.of(ColumnType.class),
                        Arbitraries.of(false, true),
                        Arbitraries.longs().between(0, 1L << 32),
                        Arbitraries.integers().between(0, 30),
                        Arbitraries.integers().between(0, 2047),
                        Arbitraries.of(List.<String>of(), List.of("", "groß")),
                        Arbitraries.of(false, true))
                .as((name, type, unsigned, size, scale, collation, members, bare) ->
                        new Column(name, type, unsigned && !bare, size, scale, collation, members, bare));
        return Arbitraries.oneOf(Stream.of(1, 2, 5)
                .map(width -> {
                    Arbitrary<Row> images =
                            values().array(Value[].class).ofSize(width).map(Row::new);
                    Arbitrary<RowChange> changes = Arbitraries.oneOf(
                            images.map(RowChange.Insert::new),
                            images.map(RowChange.Delete::new),
                            images.map(same -> new RowChange.Update(same, same)),
                            Combinators.combine(images, images).as(RowChange.Update::new));
                    List<TableLayout.Key> keys =
                            width == 1 ? List.of() : List.of(new TableLayout.Key("PRIMARY", List.of(width - 1, 0)));
                    return Combinators.combine(
                                    TEXTS,
                                    TEXTS,
                                    columns.list().ofSize(width),
                                    Arbitraries.of(false, true),
                                    changes.list().ofMaxSize(3))
                            .<Entry>as((schema, table, layout, cascades, each) -> new Entry.Rows(
                                    new TableLayout(new TableName(schema, table), layout, keys), cascades, each));
                })
                .collect(Collectors.<Arbitrary<? extends Entry>>toList()));
    }

    private static Arbitrary<Value> values() {
        Arbitrary<Value.JsonPatch.Edit> edits = Combinators.combine(
                        Arbitraries.of(Value.JsonPatch.Action.class), TEXTS, BYTES)
                .as((action, path, value) -> new Value.JsonPatch.Edit(
                        action, path, action == Value.JsonPatch.Action.REMOVE ? null : new Value.Json(value)));
        return Arbitraries.oneOf(
                Arbitraries.of(Value.NULL, Value.ABSENT),
                Arbitraries.longs().map(Value.Signed::new),
                Arbitraries.longs().map(Value.Unsigned::new),
                Arbitraries.longs().map(bits -> new Value.Real(Double.longBitsToDouble(bits))),
                Arbitraries.of(0.0, -0.0).map(Value.Real::new),
                Arbitraries.of("0", "-0.50").map(Value.Decimal::new),
                Arbitraries.of("0000-00-00", "-838:59:59.000000").map(Value.Temporal::new),
                BYTES,
                BYTES.map(Value.Json::new),
                edits.list().ofMaxSize(3).map(Value.JsonPatch::new));
    }
}
