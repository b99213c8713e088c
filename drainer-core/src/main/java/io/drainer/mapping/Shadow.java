package io.drainer.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.drainer.checkpoint.TableName;

/**
 * A name that gh-ost or pt-online-schema-change gives to a working table: that of the real table between a prefix and a
 * suffix.
 */
record Shadow(String prefix, TableName base, String suffix) {
    static final int MAX_NAME_LENGTH = 64;

    /** The same working table for another real table. */
    TableName of(TableName table) {
        // A name that has lost its suffix gets one, or it could be that of a real table.
        String suffix = this.suffix.isEmpty() ? "_new" : this.suffix;
        String middle = table.table();
        int room = MAX_NAME_LENGTH - prefix.length() - suffix.length();
        if (middle.length() > room) {
            String digest =
                    Hashing.sha256().hashString(middle, UTF_8).toString().substring(0, 8);
            middle = middle.substring(0, Math.max(0, room - digest.length())) + digest;
        }
        return new TableName(table.schema(), prefix + middle + suffix);
    }
}
