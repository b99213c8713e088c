package io.drainer.engine.node;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.check.Prechecks;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.spi.Bookkeeping;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Stops at a transaction that another node has brought here from this node's own downstream, which would get it a second
 * time. That node may have stopped long ago, but it committed its checkpoint or its mark with the rows, and both name its
 * upstream.
 *
 * <p>Nothing tells the other node's routes. So only a table that this node does not rename counts as going back.
 */
final class EchoGuard implements EntryOutput {
    private final NodeParts node;
    private final Prechecks prechecks;
    private final Bookkeeping bookkeeping;
    private final EntryOutput next;
    private @Nullable Position transaction;
    private boolean fromDownstream;
    private @Nullable TableName goingBack;

    /** The source has to decode the rows of the bookkeeping for this stage, which does not pass them on. */
    EchoGuard(NodeParts node, Prechecks prechecks, Bookkeeping bookkeeping, EntryOutput next) {
        this.node = node;
        this.prechecks = prechecks;
        this.bookkeeping = bookkeeping;
        this.next = next;
    }

    @Override
    public void write(Entry entry) {
        if (entry instanceof Entry.Rows rows) {
            TableName table = rows.table().name();
            if (bookkeeping.isKeptIn(table)) {
                Optional<String> downstream = prechecks.downstreamId();
                fromDownstream |= downstream.isPresent() && bookkeeping.namesUpstream(rows, downstream.get());
                return;
            }
            if (goingBack == null
                    && node.filter().takesRows(table)
                    && node.filter().route(table).equals(table)) {
                goingBack = table;
            }
        } else if (entry instanceof Entry.Begin begin) {
            transaction = begin.id().position();
            fromDownstream = false;
            goingBack = null;
        } else if (entry instanceof Entry.Commit && fromDownstream && goingBack != null) {
            throw echo(goingBack);
        }
        next.write(entry);
    }

    private DrainerException echo(TableName table) {
        DrainerException stop = new DrainerException(
                ErrorCode.CHECK_FAILED,
                "another node brought this change of %s from %s, so applying it there would close a loop"
                        .formatted(table, node.sink().location()),
                "keep one of the two nodes stopped for good. If this one is to go on, use 'drainer checkpoint set' with the"
                        + " position of the other's last write, or 'drainer skip' for this transaction. If the downstream"
                        + " lacks the change, set ignore-checks = [\"loop\"]");
        return transaction == null ? stop : stop.in(transaction);
    }

    @Override
    public long mark() {
        return next.mark();
    }

    @Override
    public void rewind(long mark) {
        next.rewind(mark);
    }
}
