package io.drainer.mysql.sink.rows;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.sink.plan.Plan;
import io.drainer.spi.Lane;
import io.drainer.spi.PiecewiseWrite;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** Sends packets of a {@link Script} in order. Those of several pieces go as one, unless a driver asks for them apart. */
final class ScriptRun {
    private final PeekingIterator<Packet> unsent;
    private final int packetBytes;
    private final Consumer<Packet> sender;
    /** The number of each piece's first row. */
    private final Map<Piece, Integer> starts = new LinkedHashMap<>();

    private final int rows;

    /** Packets are joined up to a size of {@code packetBytes}. */
    ScriptRun(List<Packet> packets, int packetBytes, Consumer<Packet> sender) {
        this.unsent = Iterators.peekingIterator(packets.iterator());
        this.packetBytes = packetBytes;
        this.sender = sender;
        int count = 0;
        for (Packet packet : packets) {
            count += starts.putIfAbsent(packet.piece(), count) == null
                    ? packet.piece().rows()
                    : 0;
        }
        this.rows = count;
    }

    /** As a driver sees it. {@code sessions} gives the session of each lane that reads. */
    PiecewiseWrite withReads(Function<Lane, Session> sessions) {
        return new PiecewiseWrite() {
            @Override
            public int rows() {
                return rows;
            }

            @Override
            public int writeUpTo(int row) {
                sendUpTo(row);
                return written();
            }

            @Override
            public int readPages(Lane lane, int from, int to) {
                return PageReads.run(sessions.apply(lane), between(from, to));
            }
        };
    }

    /** Sends the pieces that begin before this row. */
    void sendUpTo(int row) {
        while (hasPacketBefore(row)) {
            Packet packet = unsent.next();
            if (takesNext(packet, row)) {
                // The script keeps its own packets as they are, since it may run again.
                packet = packet.copy();
            }
            while (takesNext(packet, row)) {
                packet.append(unsent.next());
            }
            sender.accept(packet);
        }
    }

    private boolean takesNext(Packet packet, int row) {
        return hasPacketBefore(row) && packet.takes(unsent.peek(), packetBytes);
    }

    private boolean hasPacketBefore(int row) {
        return unsent.hasNext() && written() < row;
    }

    private int written() {
        return unsent.hasNext() ? requireNonNull(starts.get(unsent.peek().piece())) : rows;
    }

    private List<Plan.StepGroup<Target>> between(int from, int to) {
        List<Plan.StepGroup<Target>> groups = new ArrayList<>();
        starts.forEach((piece, start) -> {
            if (start < to && from < start + piece.rows()) {
                groups.addAll(piece.between(from - start, to - start));
            }
        });
        return groups;
    }
}
