package io.drainer.mysql.json;

import io.drainer.mysql.json.JsonValue.Container;
import java.util.BitSet;

/** What one walk through a whole document finds out, so that it can then be written in a second. */
final class Survey {
    /** The offsets of the containers that hold, at any depth, something that text would change. */
    private final BitSet beyondText = new BitSet();

    private int valuesThatNeedAColumn;

    private Survey() {}

    static Survey of(JsonValue root) {
        Survey survey = new Survey();
        survey.visit(root);
        return survey;
    }

    private void visit(JsonValue value) {
        if (value instanceof Container container) {
            container.members().forEach((key, member) -> {
                visit(member);
                if (!fitsText(member) || (key != null && !fitsText(key))) {
                    beyondText.set(container.offset());
                }
            });
        } else if (value instanceof JsonValue.Opaque opaque && OpaqueSql.needsColumn(opaque.fieldType())) {
            valuesThatNeedAColumn++;
        }
    }

    /** Whether the server reads a value of this document back from JSON text unchanged. */
    boolean fitsText(JsonValue value) {
        return value instanceof Container container ? !beyondText.get(container.offset()) : JsonText.preserves(value);
    }

    int valuesThatNeedAColumn() {
        return valuesThatNeedAColumn;
    }
}
