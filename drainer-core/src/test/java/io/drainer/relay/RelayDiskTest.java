package io.drainer.relay;

import static io.drainer.relay.RelayFolder.NO_CAP;
import static io.drainer.relay.RelayFolder.RULES;
import static io.drainer.relay.RelayFolder.after;
import static io.drainer.relay.RelayFolder.begin;
import static io.drainer.relay.RelayFolder.receive;
import static io.drainer.relay.RelayFolder.rows;
import static io.drainer.relay.RelayFolder.transactions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.model.Entry;
import io.drainer.model.error.OutageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The relay log as a tenant of a disk: what it leaves to others, and what it hides from them. */
class RelayDiskTest {
    private static final int DISK_BYTES = 2 << 20;

    @Test
    void aDiskThatFillsInsideOneSegmentKeepsRoomForTheCheckpointAndIsFreedByApplying() throws IOException {
        try (RelayFolder folder = new RelayFolder(DISK_BYTES);
                RelayLog log = folder.open(0);
                RelayReader reader = log.read(after(0))) {
            RelayAppender appender = log.append();
            assertThatThrownBy(() -> {
                        for (int number = 1; number < DISK_BYTES / 1000; number++) {
                            List.of(begin(number), rows(1000), new Entry.Commit())
                                    .forEach(appender::write);
                            appender.flush();
                        }
                    })
                    .isInstanceOf(OutageException.class);
            assertThatThrownBy(log::append).hasMessageContaining("bytes free");
            assertThat(Files.getFileStore(folder.path).getUsableSpace()).isGreaterThan(32 << 10);

            for (Entry entry = reader.next(); entry != null; entry = reader.next()) {
                if (entry.endsUnit()) {
                    log.release(reader.progress(), reader.place());
                }
            }

            assertThat(Files.getFileStore(folder.path).getUsableSpace()).isEqualTo(DISK_BYTES);
            receive(log, transactions(9000, 9000));
            assertThat(reader.next()).isEqualTo(begin(9000));
        }
    }

    @Test
    void newSegmentsAndThoseThatWereLeftOpenAreForTheOwnerAlone(@TempDir Path data) throws IOException {
        Path folder = data.resolve("relay");
        Path segment = SegmentFormat.file(folder, 1);
        try (RelayLog log = new RelayLog(folder, RULES, NO_CAP, after(0))) {
            receive(log, transactions(1, 2));
        }
        assertThat(List.of(rights(folder), rights(segment))).containsExactly("rwx------", "rw-------");

        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
        Files.setPosixFilePermissions(segment, PosixFilePermissions.fromString("rw-rw-r--"));
        try (RelayLog log = new RelayLog(folder, RULES, NO_CAP, after(0))) {
            assertThat(log.end()).isEqualTo(after(2));
        }
        assertThat(List.of(rights(folder), rights(segment))).containsExactly("rwx------", "rw-------");
    }

    private static String rights(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }
}
