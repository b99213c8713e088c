package io.drainer.file;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The end of the output, as the checkpoint keeps it.
 *
 * @param bytes the length of file number {@code index}; 0 if it does not exist yet
 */
record FileOffset(String folderId, long index, long bytes, long lastCommitTs) {
    private static final Pattern TEXT =
            Pattern.compile("folder (\\S+) file ([0-9]{1,16}) bytes ([0-9]{1,18}) ts ([0-9]{1,19})");

    /** Empty for the offset of another kind of output. */
    static Optional<FileOffset> parse(String text) {
        Matcher fields = TEXT.matcher(text);
        return fields.matches()
                ? Optional.of(new FileOffset(
                        fields.group(1),
                        Long.parseLong(fields.group(2)),
                        Long.parseLong(fields.group(3)),
                        Long.parseLong(fields.group(4))))
                : Optional.empty();
    }

    @Override
    public String toString() {
        return "folder " + folderId + " file " + index + " bytes " + bytes + " ts " + lastCommitTs;
    }
}
