package io.drainer.mysql.binlog.event;

import io.drainer.checkpoint.TableName;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The tables that the current statement has announced. Every statement repeats their descriptions, so each is decoded
 * once and known again by its bytes. A table id would not do: the server reuses ids after a restart.
 */
final class TableMaps {
    private static final int MAX_CACHED_BYTES = 16 << 20;

    private final Predicate<TableName> wanted;
    private final Map<Long, Optional<TableMapEvent>> announced = new HashMap<>();
    private final Map<ByteBuffer, Optional<TableMapEvent>> decoded = new HashMap<>();
    private long cachedBytes;
    /** The same bytes may mean something else in a file of another server. */
    private String writerVersion = "";

    TableMaps(Predicate<TableName> wanted) {
        this.wanted = wanted;
    }

    void announce(Event event) {
        if (!event.writer().version().equals(writerVersion)) {
            writerVersion = event.writer().version();
            forget();
        }
        ByteReader body = event.body();
        long id = body.littleEndian(6);
        body.skip(2); // flags
        ByteBuffer description = body.view();
        Optional<TableMapEvent> table = decoded.get(description);
        if (table == null) {
            table = TableMapEvent.read(body, event.writer(), wanted);
            remember(description, table);
        }
        announced.put(id, table);
    }

    private void remember(ByteBuffer description, Optional<TableMapEvent> table) {
        if (cachedBytes > MAX_CACHED_BYTES) {
            forget();
        }
        decoded.put(description, table);
        cachedBytes += estimateBytes(description, table);
    }

    private void forget() {
        decoded.clear();
        cachedBytes = 0;
    }

    /** Empty for a table that is not wanted. */
    Optional<TableMapEvent> get(long id) {
        Optional<TableMapEvent> table = announced.get(id);
        if (table == null) {
            throw new MalformedBytesException("rows belong to a table that was not announced");
        }
        return table;
    }

    void endStatement() {
        announced.clear();
    }

    private static int estimateBytes(ByteBuffer description, Optional<TableMapEvent> table) {
        return 300
                + description.capacity()
                + table.map(map -> 100 * map.formats().size()).orElse(0);
    }
}
