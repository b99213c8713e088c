package io.drainer.engine.node.folder;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The files or folders in one folder that are each named after an epoch, such as {@code owner-7}. */
record EpochFiles(Path folder, String prefix) {
    /** It need not exist. */
    Path of(long epoch) {
        return folder.resolve(prefix + epoch);
    }

    NavigableMap<Long, Path> list() throws IOException {
        NavigableMap<Long, Path> found = new TreeMap<>();
        if (Files.isDirectory(folder)) {
            for (Path path : MoreFiles.listFiles(folder)) {
                String name = path.getFileName().toString();
                if (name.matches(prefix + "[0-9]{1,18}")) {
                    found.put(Long.valueOf(name.substring(prefix.length())), path);
                }
            }
        }
        return found;
    }
}
