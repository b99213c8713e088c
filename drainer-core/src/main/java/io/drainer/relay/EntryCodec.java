package io.drainer.relay;

import static io.drainer.relay.RelayDamagedException.require;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.TableLayout;
import io.drainer.model.Value;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Entries in the relay format: a tag, then the fields in order. For one thread. */
final class EntryCodec {
    private static final int BEGIN = 0;
    private static final int ROWS = 1;
    private static final int SQL = 2;
    private static final int PREPARED = 3;
    private static final int RESOLVED = 4;
    private static final int COMMIT = 5;
    private static final int ADVANCE = 6;
    private static final int BIND = 7;
    private static final int BOOKMARK = 8;

    private final LayoutCodec layouts = new LayoutCodec();

    void write(Encoder out, Entry entry) {
        if (entry instanceof Entry.Rows rows) {
            out.tag(ROWS);
            layouts.write(out, rows.table());
            out.flag(rows.cascades());
            out.list(rows.changes(), change -> RowCodec.write(out, change));
        } else if (entry instanceof Entry.Begin begin) {
            out.tag(BEGIN);
            PositionCodec.writeId(out, begin.id());
        } else if (entry instanceof Entry.Commit) {
            out.tag(COMMIT);
        } else if (entry instanceof Entry.Sql sql) {
            out.tag(SQL);
            out.bytes(sql.text().bytes());
            out.text(sql.database());
            out.number(sql.session().size());
            sql.session().forEach((name, literal) -> {
                out.text(name);
                out.text(literal);
            });
        } else if (entry instanceof Entry.Prepared prepared) {
            out.tag(PREPARED);
            out.text(prepared.xid());
        } else if (entry instanceof Entry.Resolved resolved) {
            out.tag(RESOLVED);
            out.text(resolved.xid());
        } else if (entry instanceof Entry.Advance advance) {
            out.tag(ADVANCE);
            PositionCodec.writePosition(out, advance.position());
        } else if (entry instanceof Entry.Bookmark bookmark) {
            out.tag(BOOKMARK);
            out.text(bookmark.place());
        } else {
            out.tag(BIND);
            out.text(((Entry.Bind) entry).upstreamId());
        }
    }

    Entry read(Decoder in) {
        return read(in, in.tag());
    }

    /** For following the position alone: rows are not decoded, and give null. */
    @Nullable
    Entry skim(Decoder in) {
        int tag = in.tag();
        return tag == ROWS ? null : read(in, tag);
    }

    /** The rows of tables that are not wanted are not decoded, and give null. */
    @Nullable
    Entry readIfWanted(Decoder in, Predicate<TableName> wanted) {
        int tag = in.tag();
        if (tag != ROWS) {
            return read(in, tag);
        }
        TableLayout layout = layouts.read(in);
        return wanted.test(layout.name()) ? readRows(in, layout) : null;
    }

    /** {@link Progress#after}, for an entry that has been read back and may not fit. */
    static Progress fold(Progress progress, Entry entry) {
        require(
                !(entry instanceof Entry.Prepared) || progress.last() != null,
                "an XA prepare stands outside any transaction");
        try {
            return progress.after(entry);
        } catch (IllegalArgumentException e) {
            throw new RelayDamagedException("a position is of another kind than those before it", e);
        }
    }

    private Entry read(Decoder in, int tag) {
        return switch (tag) {
            case BEGIN -> new Entry.Begin(PositionCodec.readId(in));
            case ROWS -> readRows(in, layouts.read(in));
            case SQL -> readSql(in);
            case PREPARED -> new Entry.Prepared(in.text());
            case RESOLVED -> new Entry.Resolved(in.text());
            case COMMIT -> new Entry.Commit();
            case ADVANCE -> new Entry.Advance(PositionCodec.readPosition(in));
            case BIND -> new Entry.Bind(in.text());
            case BOOKMARK -> new Entry.Bookmark(in.text());
            default -> throw Decoder.unknown(tag);
        };
    }

    private static Entry readRows(Decoder in, TableLayout layout) {
        int columns = layout.columns().size();
        return new Entry.Rows(layout, in.flag(), in.list(() -> RowCodec.read(in, columns)));
    }

    private static Entry readSql(Decoder in) {
        Value.Bytes text = new Value.Bytes(in.bytes());
        String database = in.text();
        Map<String, String> session = new HashMap<>();
        for (int left = in.count(); left > 0; left--) {
            session.put(in.text(), in.text());
        }
        return new Entry.Sql(text, database, session);
    }
}
