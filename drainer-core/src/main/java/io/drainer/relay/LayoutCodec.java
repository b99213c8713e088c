package io.drainer.relay;

import static io.drainer.relay.RelayDamagedException.require;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Column;
import io.drainer.model.ColumnBudget;
import io.drainer.model.ColumnType;
import io.drainer.model.TableLayout;
import io.drainer.model.Value;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * Table layouts in the relay format. Every record of rows carries its layout, so that it needs no other record; the
 * caches make the repetition cheap, and give the applier one instance for each layout. For one thread.
 */
final class LayoutCodec {
    private static final ImmutableList<ColumnType> TYPES = ImmutableList.copyOf(ColumnType.values());

    private static final int SIGNED = 0;
    private static final int UNSIGNED = 1;
    /** Since version 2. */
    private static final int BARE = 2;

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
        out.list(layout.columns(), column -> {
            out.text(Strings.nullToEmpty(column.name()));
            out.tag(TYPES.indexOf(column.type()));
            out.tag(column.bare() ? BARE : column.unsigned() ? UNSIGNED : SIGNED);
            out.number(column.size());
            out.number(column.scale());
            out.number(column.collation());
        });
        out.list(layout.keys(), key -> {
            out.text(key.name());
            out.list(key.columns(), place -> out.number(place));
        });
        // Members come last, and only where there are any, so a reader that does not know them still reads the rest.
        for (int place = 0; place < layout.columns().size(); place++) {
            List<String> members = layout.columns().get(place).members();
            if (!members.isEmpty()) {
                out.number(place);
                out.list(members, out::text);
            }
        }
        return out.toArray();
    }

    private static TableLayout decode(Value.Bytes blob) {
        Decoder in = new Decoder(blob.bytes(), 0, blob.bytes().length);
        TableName name = new TableName(in.text(), in.text());
        List<Column> columns = in.list(() -> readColumn(in));
        List<TableLayout.Key> keys = in.list(() -> new TableLayout.Key(in.text(), in.list(() -> (int) in.number())));
        while (in.hasMore()) {
            long place = in.number();
            require(place >= 0 && place < columns.size(), "a layout has members for a column that it lacks");
            columns.set((int) place, columns.get((int) place).withMembers(in.list(in::text)));
        }
        return new TableLayout(name, columns, keys);
    }

    private static Column readColumn(Decoder in) {
        String name = Strings.emptyToNull(in.text());
        ColumnType type = in.choice(TYPES);
        int sign = in.tag();
        if (sign > BARE) {
            throw Decoder.unknown(sign);
        }
        long size = in.number();
        int scale = (int) in.number();
        return new Column(name, type, sign == UNSIGNED, size, scale, (int) in.number(), List.of(), sign == BARE);
    }
}
