package io.drainer.relay;

import com.google.common.base.Strings;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * The frame around the relay log's content.
 *
 * <pre>
 * segment = record(header) record(entry)*        whole units only; a unit never spans segments
 * record  = length:u32 guard:u32 crc:u32 payload big-endian; crc is the payload's CRC-32C
 * header  = version rules progress               the boundary at which the segment starts
 * </pre>
 *
 * The guard is made of the length and the record's offset. It lets a damaged length be seen before anything is allocated
 * for it, and a sound record in the wrong place be seen at all.
 */
final class SegmentFormat {
    /** Version 1 differs only in that all its statements have passed the filters. A reader of that would run any. */
    static final int VERSION = 2;

    static final int FRAME_BYTES = 12;

    private static final Pattern FILE_NAME = Pattern.compile("([0-9]{12})\\.relay");

    /** What a segment says of itself. {@code rules} is the digest of the filters that it was written under. */
    record Header(String rules, Progress start) {}

    private SegmentFormat() {}

    static Path file(Path folder, long number) {
        return folder.resolve(Strings.padStart(Long.toString(number), 12, '0') + ".relay");
    }

    /** The numbers of the segments in a folder, rising. */
    static List<Long> list(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> FILE_NAME.matcher(file.getFileName().toString()))
                    .filter(Matcher::matches)
                    .map(name -> Long.valueOf(name.group(1)))
                    .sorted()
                    .toList();
        } catch (NoSuchFileException e) {
            return List.of();
        }
    }

    static int guard(int length, long offset) {
        return ~length ^ Long.hashCode(offset * 0x9E3779B97F4A7C15L);
    }

    static int checksum(byte[] bytes, int start, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, start, length);
        return (int) crc.getValue();
    }

    static void writeHeader(Encoder out, Header header) {
        out.number(VERSION);
        out.text(header.rules());
        PositionCodec.writeProgress(out, header.start());
    }

    static Header readHeader(Decoder in, Path file) {
        long version = in.number();
        if (version < 1 || version > VERSION) {
            throw new DrainerException(
                    ErrorCode.RELAY_UNUSABLE,
                    "%s has format version %d, and this release reads up to version %d"
                            .formatted(file, version, VERSION),
                    "run the newer release that wrote it; or, if the upstream still has these changes, delete "
                            + file.getParent());
        }
        return new Header(in.text(), PositionCodec.readProgress(in));
    }
}
