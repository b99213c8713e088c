package io.drainer.model.disk;

import com.fasterxml.jackson.core.ErrorReportConfiguration;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.io.ContentReference;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.core.json.ByteSourceJsonBootstrapper;
import com.fasterxml.jackson.core.util.BufferRecycler;
import com.google.common.io.CharStreams;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.BiFunction;

/** Reads the small text files that people write, such as a configuration or a certificate. */
public final class TextFiles {
    private static final int MAX_BYTES = 4 << 20;

    private TextFiles() {}

    /**
     * The file may be UTF-8 or UTF-16, with or without a byte order mark. Bytes that cannot be decoded become U+FFFD, so that
     * they do no harm in a comment.
     *
     * @param wrongFile the remedy for a path that leads to no such file
     * @param refusal makes the caller's exception from a fault and its remedy
     */
    public static String read(Path file, String wrongFile, BiFunction<String, String, RuntimeException> refusal) {
        try (InputStream input = Files.newInputStream(file)) {
            byte[] content = input.readNBytes(MAX_BYTES + 1);
            if (content.length > MAX_BYTES) {
                throw refusal.apply("is larger than " + (MAX_BYTES >> 20) + " MiB", wrongFile);
            }
            return decode(content);
        } catch (NoSuchFileException e) {
            throw refusal.apply("does not exist", wrongFile);
        } catch (AccessDeniedException e) {
            throw refusal.apply("cannot be read: permission denied", "let this user read it");
        } catch (IOException e) {
            throw refusal.apply("cannot be read: " + e.getMessage(), wrongFile);
        }
    }

    /** Jackson's reader of encodings serves any text that starts in ASCII. Commons IO's would add 30 ms to every start. */
    private static String decode(byte[] content) throws IOException {
        IOContext context = new IOContext(
                StreamReadConstraints.defaults(),
                StreamWriteConstraints.defaults(),
                ErrorReportConfiguration.defaults(),
                new BufferRecycler(),
                ContentReference.unknown(),
                false);
        ByteSourceJsonBootstrapper source = new ByteSourceJsonBootstrapper(context, content, 0, content.length);
        source.detectEncoding();
        return CharStreams.toString(source.constructReader());
    }
}
