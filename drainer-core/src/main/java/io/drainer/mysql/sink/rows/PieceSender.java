package io.drainer.mysql.sink.rows;

import io.drainer.mysql.server.Session;
import io.drainer.mysql.sink.rows.ScriptPart.Piece;
import io.drainer.spi.Lane;
import io.drainer.spi.PiecewiseWrite;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Sends the statements of a {@link Script} as a driver asks for them.
 *
 * @param sessions gives the session of each lane that reads
 */
public record PieceSender(PiecewiseWrite.Driver driver, Function<Lane, Session> sessions) {
    /** Hands all of the part's statements to the server, each once and in order. */
    void send(ScriptPart part, Consumer<List<Packet.Statement>> server) {
        PiecewiseWrite write = new PiecewiseWrite() {
            private int rowsSent;
            private int statementsSent;

            @Override
            public int rows() {
                return part.rows();
            }

            @Override
            public int writeUpTo(int row) {
                Optional<Piece> next = part.pieceFrom(Math.max(row, rowsSent));
                int end = next.map(Piece::firstStatement).orElse(part.statements.size());
                server.accept(part.statements.subList(statementsSent, end));
                statementsSent = end;
                rowsSent = next.map(Piece::firstRow).orElse(rows());
                return rowsSent;
            }

            @Override
            public int readPages(Lane lane, int from, int to) {
                return PageReads.run(sessions.apply(lane), part.between(from, to));
            }
        };
        driver.drive(write);
        write.writeUpTo(part.rows());
    }
}
