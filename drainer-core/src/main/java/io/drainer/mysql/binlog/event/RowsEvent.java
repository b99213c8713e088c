package io.drainer.mysql.binlog.event;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import io.drainer.model.Column;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import io.drainer.mysql.codec.ByteReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Decodes an event that inserts, updates or deletes rows of one table. */
final class RowsEvent {
    private static final int TABLE_ID_LENGTH = 6;
    // The codes of the events that have room for more in their header. MariaDB writes version 1, which has none.
    private static final int FIRST_OF_VERSION_2 = 30;
    private static final int LAST_OF_VERSION_2 = 39;

    private static final int ENDS_STATEMENT = 0x01;
    private static final int NO_FOREIGN_KEY_CHECKS = 0x02;

    /** Since MySQL 9.6: the server ran the cascades itself, not InnoDB, and so logged the rows that they changed. */
    private static final int CASCADES_LOGGED = 0x10;

    private static final int PARTIAL_JSON = 1;
    private static final int NO_PATCHES = -1;

    /** Absent and NULL values take next to no room in an event, so its size is no bound on what it decodes to. */
    private static final int MAX_VALUES_PER_ENTRY = 1 << 16;

    private final EventType type;
    private final ByteReader body;
    private final TableMapEvent table;
    private final int width;
    private final Image first;
    private final Image second;

    /** Which columns the images on one side of a change hold. */
    private record Image(int bitmap, int count) {}

    private RowsEvent(Event event, TableMapEvent table) {
        type = event.type();
        body = event.body();
        this.table = table;
        width = table.formats().size();
        body.skip(TABLE_ID_LENGTH + Short.BYTES);
        if (event.typeCode() >= FIRST_OF_VERSION_2 && event.typeCode() <= LAST_OF_VERSION_2) {
            body.skip(body.unsignedShort() - 2L); // partition numbers
        }
        require(body.packed() == width, "rows do not have the columns of their table");
        first = image();
        second = type == EventType.WRITE_ROWS || type == EventType.DELETE_ROWS ? first : image();
    }

    static void decode(Event event, TableMaps tables, EntryOutput output) {
        ByteReader head = event.head();
        Optional<TableMapEvent> table = tables.get(head.littleEndian(TABLE_ID_LENGTH));
        int flags = head.unsignedShort();
        if (table.isPresent()) {
            boolean cascades = (flags & (NO_FOREIGN_KEY_CHECKS | CASCADES_LOGGED)) == 0;
            new RowsEvent(event, table.get()).writeTo(output, cascades);
        }
        if ((flags & ENDS_STATEMENT) != 0) {
            tables.endStatement();
        }
    }

    private Image image() {
        int bitmap = body.bitmap(width);
        int count = 0;
        for (int column = 0; column < width; column++) {
            count += body.bit(bitmap, column) ? 1 : 0;
        }
        return new Image(bitmap, count);
    }

    private void writeTo(EntryOutput output, boolean cascades) {
        // There is always one row, which takes no bytes at all if it is a minimal image of nothing but defaults.
        do {
            List<RowChange> changes = new ArrayList<>();
            do {
                int before = body.remaining();
                changes.add(change());
                require(body.remaining() < before || before == 0, "rows hold no columns");
            } while (body.hasMore() && changes.size() * width < MAX_VALUES_PER_ENTRY);
            output.write(new Entry.Rows(table.layout(), cascades, changes));
        } while (body.hasMore());
    }

    private RowChange change() {
        Row row = row(first, NO_PATCHES);
        return switch (type) {
            case WRITE_ROWS -> new RowChange.Insert(row);
            case DELETE_ROWS -> new RowChange.Delete(row);
            case PARTIAL_UPDATE_ROWS -> new RowChange.Update(row, row(second, patchBitmap()));
            default -> new RowChange.Update(row, row(second, NO_PATCHES));
        };
    }

    /** One bit for each JSON column of the table, whether the image holds it or not. */
    private int patchBitmap() {
        long options = body.packed();
        require(options == 0 || options == PARTIAL_JSON, "a row has unknown options");
        if (options == 0) {
            return NO_PATCHES;
        }
        int count = 0;
        for (ColumnFormat format : table.formats()) {
            count += format.canBePatched() ? 1 : 0;
        }
        return body.bitmap(count);
    }

    private Row row(Image image, int patches) {
        List<Column> columns = table.layout().columns();
        Value[] values = new Value[width];
        int nulls = body.bitmap(image.count());
        int held = 0;
        int patchable = 0;
        for (int column = 0; column < width; column++) {
            ColumnFormat format = table.formats().get(column);
            boolean patched = patches != NO_PATCHES && format.canBePatched() && body.bit(patches, patchable++);
            if (!body.bit(image.bitmap(), column)) {
                values[column] = Value.ABSENT;
            } else if (body.bit(nulls, held++)) {
                values[column] = Value.NULL;
            } else if (patched) {
                values[column] = RowValues.readPatch(body, format);
            } else {
                values[column] =
                        RowValues.read(body, format, columns.get(column).unsigned());
            }
        }
        return new Row(values);
    }
}
