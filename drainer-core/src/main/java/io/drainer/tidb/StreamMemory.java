package io.drainer.tidb;

import com.google.common.base.Strings;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the next stream must know and a commit ts does not tell. It is stored with the position, as its bookmark.
 *
 * @param schemaVersion of the last DDL job that has passed, or 0
 * @param missedCommitTs of a transaction that came after the stream had passed it, or 0
 */
record StreamMemory(long schemaVersion, long missedCommitTs) {
    private static final Pattern FORM = Pattern.compile("schema-version=([0-9]{1,18}) missed=([0-9]{1,19})");

    static StreamMemory of(Progress progress) {
        // A node that read the same cluster through Kafka has left an offset here.
        Matcher stored = FORM.matcher(Strings.nullToEmpty(progress.bookmark()));
        return stored.matches()
                ? new StreamMemory(Long.parseLong(stored.group(1)), Long.parseUnsignedLong(stored.group(2)))
                : new StreamMemory(0, 0);
    }

    Entry.Bookmark toBookmark() {
        return new Entry.Bookmark("schema-version=" + schemaVersion + " missed=" + missedCommitTs);
    }
}
