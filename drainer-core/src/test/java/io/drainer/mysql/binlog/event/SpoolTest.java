package io.drainer.mysql.binlog.event;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.model.TransactionId;
import io.drainer.mysql.server.Flavour;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class SpoolTest {
    @TempDir
    Path folder;

    @Test
    void givesEventsBackInAnyOrderAndHasRoomAgainOnceEmpty() {
        Spool spool = new Spool(folder, 200);
        for (int number = 1; number <= 3; number++) {
            spool.keep(id(number), events(number));
        }

        assertThat(spool.hasRoom()).isFalse();
        assertThat(spool.take(id(3))).isEmpty();
        assertThat(spool.take(id(2)).orElseThrow()).usingRecursiveComparison().isEqualTo(events(2));
        spool.forget(id(1));
        assertThat(spool.hasRoom()).isTrue();
        assertThat(folder).isEmptyDirectory();

        spool.keep(id(3), events(3));
        assertThat(spool.take(id(3)).orElseThrow()).usingRecursiveComparison().isEqualTo(events(3));
    }

    @Test
    void aFolderThatCannotBeWrittenOnlyLeavesItEmpty() {
        Spool spool = new Spool(folder.resolve("missing"), 200);
        spool.keep(id(1), events(1));

        assertThat(spool.take(id(1))).isEmpty();
        assertThat(spool.hasRoom()).isFalse();
    }

    private static TransactionId id(int number) {
        return new TransactionId(new BinlogOffset("binlog.000001", 1000L * number), number, 100);
    }

    private static List<Event> events(int number) {
        return List.of(event(number, 40), event(number, 50));
    }

    private static Event event(int number, int length) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) number);
        return new Event(bytes, null, length - 4, "binlog.000001", 1000L * number + length, Flavour.of("8.4.2"));
    }
}
