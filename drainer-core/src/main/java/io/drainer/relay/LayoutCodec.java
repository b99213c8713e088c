package io.drainer.relay;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Column;
import io.drainer.model.ColumnBudget;
import io.drainer.model.ColumnType;
import io.drainer.model.TableLayout;
import io.drainer.model.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Table layouts in the relay format. Every record of rows carries its layout, so that it needs no other record; the
 * caches make the repetition cheap, and give the applier one instance for each layout. For one thread.
 */
final class LayoutCodec {
    /** The order is part of the format. */
    private static final ImmutableList<ColumnType> TYPES = ImmutableList.of(
            ColumnType.TINYINT,
            ColumnType.SMALLINT,
            ColumnType.MEDIUMINT,
            ColumnType.INT,
            ColumnType.BIGINT,
            ColumnType.FLOAT,
            ColumnType.DOUBLE,
            ColumnType.DECIMAL,
            ColumnType.BIT,
            ColumnType.YEAR,
            ColumnType.DATE,
            ColumnType.TIME,
            ColumnType.DATETIME,
            ColumnType.TIMESTAMP,
            ColumnType.CHAR,
            ColumnType.VARCHAR,
            ColumnType.BLOB,
            ColumnType.ENUM,
            ColumnType.SET,
            ColumnType.JSON,
            ColumnType.GEOMETRY);

    private final IdentityHashMap<TableLayout, byte[]> encoded = new IdentityHashMap<>();
    private final Map<Value.Bytes, TableLayout> decoded = new HashMap<>();
    private final ColumnBudget encodedBudget = new ColumnBudget(encoded::clear);
    private final ColumnBudget decodedBudget = new ColumnBudget(decoded::clear);

    void write(Encoder out, TableLayout layout) {
        byte[] bytes = encoded.get(layout);
        if (bytes == null) {
            bytes = encode(layout);
            encodedBudget.makeRoom(layout.columns().size());
            encoded.put(layout, bytes);
        }
        out.bytes(bytes);
    }

    TableLayout read(Decoder in) {
        Value.Bytes bytes = new Value.Bytes(in.bytes());
        TableLayout layout = decoded.get(bytes);
        if (layout == null) {
            layout = decode(bytes);
            decodedBudget.makeRoom(layout.columns().size());
            decoded.put(bytes, layout);
        }
        return layout;
    }

    private static byte[] encode(TableLayout layout) {
        Encoder out = new Encoder();
        out.text(layout.name().schema());
        out.text(layout.name().table());
        out.number(layout.columns().size());
        for (Column column : layout.columns()) {
            out.text(Strings.nullToEmpty(column.name()));
            out.tag(TYPES.indexOf(column.type()));
            out.tag(column.unsigned() ? 1 : 0);
            out.number(column.size());
            out.number(column.scale());
            out.number(column.collation());
        }
        out.number(layout.keys().size());
        for (TableLayout.Key key : layout.keys()) {
            out.text(key.name());
            out.number(key.columns().size());
            key.columns().forEach(out::number);
        }
        // Members come last, and only where there are any, so a reader that does not know them still reads the rest.
        for (int place = 0; place < layout.columns().size(); place++) {
            List<String> members = layout.columns().get(place).members();
            if (!members.isEmpty()) {
                out.number(place);
                out.number(members.size());
                members.forEach(out::text);
            }
        }
        return out.toArray();
    }

    private static TableLayout decode(Value.Bytes blob) {
        Decoder in = new Decoder(blob.bytes(), 0, blob.bytes().length);
        TableName name = new TableName(in.text(), in.text());
        List<Column> columns = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            columns.add(new Column(
                    Strings.emptyToNull(in.text()),
                    in.choice(TYPES),
                    in.tag() != 0,
                    in.number(),
                    (int) in.number(),
                    (int) in.number()));
        }
        List<TableLayout.Key> keys = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            keys.add(new TableLayout.Key(
                    in.text(),
                    Stream.generate(() -> (int) in.number()).limit(in.count()).toList()));
        }
        while (in.hasMore()) {
            long place = in.number();
            if (place < 0 || place >= columns.size()) {
                throw new RelayDamagedException("a layout has members for a column that it lacks");
            }
            List<String> members = Stream.generate(in::text).limit(in.count()).toList();
            columns.set((int) place, columns.get((int) place).withMembers(members));
        }
        return new TableLayout(name, columns, keys);
    }
}
