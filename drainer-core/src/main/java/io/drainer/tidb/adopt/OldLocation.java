package io.drainer.tidb.adopt;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.drainer.checkpoint.TableName;
import java.util.Optional;

/** Where a Go drainer kept its checkpoint for one cluster. */
sealed interface OldLocation {
    /** In unsigned decimal. */
    String clusterId();

    record TableRow(OldTable table, String clusterId) implements OldLocation {
        public TableRow {
            checkArgument(clusterId.matches("[0-9]{1,20}"), "'%s' is not a cluster id", clusterId);
        }

        @Override
        public String toString() {
            return "the row of cluster %s in %s".formatted(clusterId, table.name());
        }
    }

    /** The file names no cluster, so it is taken for this one's. */
    record File(String clusterId) implements OldLocation {
        @Override
        public String toString() {
            return "the savepoint file in data-dir";
        }
    }

    /** A flat map in JSON, like the other parts of a checkpoint. It names no host, so that servers can move. */
    default String toPart() {
        ObjectNode part = JsonNodeFactory.instance.objectNode().put("cluster", clusterId());
        if (this instanceof TableRow row) {
            part.put("server", row.table().inDownstream() ? "downstream" : "checkpoint")
                    .put("schema", row.table().name().schema())
                    .put("table", row.table().name().table());
        }
        return part.toString();
    }

    /** Empty if the text is damaged. */
    static Optional<OldLocation> ofPart(String json) {
        try {
            JsonNode part = new ObjectMapper().readTree(json);
            String cluster = part.required("cluster").asText();
            if (!part.has("server")) {
                return Optional.of(new File(cluster));
            }
            TableName name = new TableName(
                    part.required("schema").asText(), part.required("table").asText());
            return Optional.of(
                    new TableRow(new OldTable(part.path("server").asText().equals("downstream"), name), cluster));
        } catch (JsonProcessingException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }
}
