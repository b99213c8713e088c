package io.drainer.model.disk;

import static java.util.Objects.requireNonNullElse;
import static org.apache.commons.io.ByteOrderMark.UTF_16BE;
import static org.apache.commons.io.ByteOrderMark.UTF_16LE;
import static org.apache.commons.io.ByteOrderMark.UTF_8;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.BiFunction;
import org.apache.commons.io.input.BOMInputStream;

/** Reads the small text files that people write, such as a configuration or a certificate. */
public final class TextFiles {
    private static final int MAX_BYTES = 4 << 20;

    private TextFiles() {}

    /**
     * The file is UTF-8 unless its byte order mark says UTF-16. Bytes that cannot be decoded become U+FFFD, so that
     * they do no harm in a comment.
     *
     * @param wrongFile the remedy for a path that leads to no such file
     * @param refusal makes the caller's exception from a fault and its remedy
     */
    public static String read(Path file, String wrongFile, BiFunction<String, String, RuntimeException> refusal) {
        try (BOMInputStream input = BOMInputStream.builder()
                .setInputStream(Files.newInputStream(file))
                .setByteOrderMarks(UTF_8, UTF_16LE, UTF_16BE)
                .get()) {
            byte[] content = input.readNBytes(MAX_BYTES + 1);
            if (content.length > MAX_BYTES) {
                throw refusal.apply("is larger than " + (MAX_BYTES >> 20) + " MiB", wrongFile);
            }
            return new String(content, requireNonNullElse(input.getBOMCharsetName(), "UTF-8"));
        } catch (NoSuchFileException e) {
            throw refusal.apply("does not exist", wrongFile);
        } catch (AccessDeniedException e) {
            throw refusal.apply("cannot be read: permission denied", "let this user read it");
        } catch (IOException e) {
            throw refusal.apply("cannot be read: " + e.getMessage(), wrongFile);
        }
    }
}
