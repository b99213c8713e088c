package io.drainer.app.product;

import io.drainer.app.toml.Section;
import java.nio.file.Path;
import java.util.List;

/**
 * A kind of downstream.
 *
 * @param noun completes "the downstream is"
 * @param takesCopy whether it can be given the existing rows
 * @param keys its own under {@code [syncer.to]}. With another kind of downstream they get a notice.
 */
record DownstreamType(String noun, boolean takesCopy, List<String> keys, Reader reader) {
    interface Reader {
        DownstreamFactory read(Section root, Section to, Path dataDirectory);
    }
}
