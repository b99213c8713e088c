package io.drainer.it.bench;

import io.drainer.it.fixture.Drainer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A checkout in which the jar has been built. */
record Installation(Path root) {
    static Installation own() {
        return new Installation(Drainer.jar().resolve("../../..").normalize());
    }

    Path launcher() {
        return root.resolve("bin/drainer");
    }

    Path jar() {
        return root.resolve("drainer-app/target/drainer.jar");
    }

    /** Tells it from other checkouts. */
    String key() {
        return "%08x".formatted(root.toString().hashCode());
    }

    /** Changes whenever the launcher would need a new archive of classes. */
    String build() throws IOException {
        return Files.readAttributes(jar(), "fileKey,size,lastModifiedTime") + " " + System.getProperty("java.home")
                + " " + Runtime.version();
    }
}
