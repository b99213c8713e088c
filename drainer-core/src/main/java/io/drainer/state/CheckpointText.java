package io.drainer.state;

import static io.drainer.state.Fields.field;

import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.backend.Backends;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.util.HashMap;
import java.util.Map;

/**
 * A checkpoint as one line of text, for the copies that are kept outside the store. Like each of its parts, it is a flat
 * JSON object of strings. A part's key there is its name and its version, as in {@code copy/1}.
 */
public final class CheckpointText {
    private static final int VERSION = 1;

    private CheckpointText() {}

    public static String print(Checkpoint checkpoint) {
        Map<String, String> fields = new HashMap<>();
        fields.put("version", Integer.toString(VERSION));
        fields.put("upstream", checkpoint.upstreamId());
        fields.put("position", checkpoint.position().toString());
        checkpoint.parts().forEach((name, part) -> fields.put(name + "/" + part.version(), part.value()));
        return Fields.toJson(fields);
    }

    /** The inverse of {@link #print}. It refuses text that is damaged, or newer than this release. */
    public static Checkpoint parse(NodeId node, String text) {
        try {
            Map<String, String> fields = Fields.fromJson(text);
            Backends.requireKnownFormat(
                    "a copy of the checkpoint of node " + node, Integer.parseInt(field(fields, "version")), VERSION);
            Map<String, Checkpoint.Part> parts = new HashMap<>();
            fields.forEach((key, value) -> {
                int slash = key.lastIndexOf('/');
                if (slash >= 0) {
                    parts.put(
                            key.substring(0, slash),
                            new Checkpoint.Part(Integer.parseInt(key.substring(slash + 1)), value));
                }
            });
            return new Checkpoint(field(fields, "upstream"), Position.parse(field(fields, "position")), parts);
        } catch (IllegalArgumentException e) {
            throw damaged(node, e);
        }
    }

    static DrainerException damaged(NodeId node, RuntimeException cause) {
        return new DrainerException(
                ErrorCode.CHECKPOINT_UNUSABLE,
                "the checkpoint of node %s is damaged: %s".formatted(node, cause.getMessage()),
                "restore it from a backup, or state the position with 'drainer checkpoint set'",
                cause);
    }
}
