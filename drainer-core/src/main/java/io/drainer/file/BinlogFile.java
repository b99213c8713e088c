package io.drainer.file;

import com.google.common.io.MoreFiles;
import io.drainer.model.disk.PrivateFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One file of the output: {@code binlog-<index>-<local time of its creation>}, which holds nothing but records.
 *
 * <pre>
 * record = magic:u32 length:u64 payload crc:u32    little-endian; crc is the payload's CRC-32C
 * </pre>
 */
record BinlogFile(long index, Path path) {
    static final int MAGIC = 471532804;
    static final int HEAD_BYTES = 12;
    static final int TAIL_BYTES = 4;

    /** What a protobuf message can hold, less room for its other fields. */
    static final long MOST_PAYLOAD_BYTES = Integer.MAX_VALUE - 64;

    private static final Pattern NAME = Pattern.compile("binlog-([0-9]{16})(-[0-9]+){0,2}");
    private static final DateTimeFormatter CREATED = DateTimeFormatter.ofPattern("uuuuMMddHHmmss", Locale.ROOT);

    static FileChannel create(Path folder, long index, Clock clock) throws IOException {
        String name = String.format(Locale.ROOT, "binlog-%016d-%s", index, CREATED.format(LocalDateTime.now(clock)));
        return PrivateFiles.open(folder.resolve(name), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    }

    /** The files of a folder, oldest first. */
    static List<BinlogFile> list(Path folder) throws IOException {
        List<BinlogFile> files = new ArrayList<>();
        for (Path path : MoreFiles.listFiles(folder)) {
            Matcher name = NAME.matcher(path.getFileName().toString());
            if (name.matches()) {
                files.add(new BinlogFile(Long.parseLong(name.group(1)), path));
            }
        }
        files.sort(Comparator.comparingLong(BinlogFile::index));
        return files;
    }

    static Optional<BinlogFile> find(Path folder, long index) throws IOException {
        return list(folder).stream().filter(file -> file.index() == index).findFirst();
    }

    FileChannel append() throws IOException {
        return FileChannel.open(path, StandardOpenOption.APPEND);
    }

    void cutTo(long bytes) throws IOException {
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.WRITE)) {
            channel.truncate(bytes).force(true);
        }
    }
}
