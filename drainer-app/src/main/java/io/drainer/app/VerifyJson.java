package io.drainer.app;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.engine.verify.NodeVerdict;
import io.drainer.engine.verify.TableReport;
import io.drainer.engine.verify.rows.RowDifference;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The result of {@code verify --json}. */
final class VerifyJson {
    private VerifyJson() {}

    static String of(NodeId node, List<TableReport> reports, UnaryOperator<String> mask) {
        ObjectNode root = root(node, NodeVerdict.of(reports), null);
        ArrayNode tables = root.putArray("tables");
        for (TableReport report : reports) {
            ObjectNode table = tables.addObject().put("table", report.table().toString());
            putTexts(
                    table,
                    "sources",
                    report.sources().stream().map(TableName::toString).toList());
            table.put("result", Ascii.toLowerCase(report.result().name()))
                    .put("rows", report.rows())
                    .put("complete", report.complete());
            putTexts(table, "definition", report.definition());
            putRows(table.putArray("differences"), report.differences());
            putRows(table.putArray("unsettled"), report.unsettled());
            putTexts(table, "doubts", report.doubts().stream().map(mask).toList());
            table.put("fix", Strings.emptyToNull(report.remedy()));
        }
        return root.toString();
    }

    static String refusal(NodeId node, String error) {
        ObjectNode root = root(node, NodeVerdict.UNSETTLED, error);
        root.putArray("tables");
        return root.toString();
    }

    private static ObjectNode root(NodeId node, NodeVerdict verdict, @Nullable String error) {
        return JsonNodeFactory.instance
                .objectNode()
                .put("ok", verdict == NodeVerdict.EQUAL)
                .put("result", Ascii.toLowerCase(verdict.name()))
                .put("nodeId", node.value())
                .put("error", error);
    }

    private static void putTexts(ObjectNode object, String name, List<String> texts) {
        ArrayNode list = object.putArray(name);
        texts.forEach(list::add);
    }

    private static void putRows(ArrayNode list, List<RowDifference> rows) {
        for (RowDifference row : rows) {
            ObjectNode object =
                    list.addObject().put("kind", Ascii.toLowerCase(row.kind().name()));
            ObjectNode key = object.putObject("key");
            row.key().forEach(label -> key.put(label.column(), label.value()));
            putTexts(object, "columns", row.columns());
            object.put("count", row.count());
        }
    }
}
