package io.drainer.mysql.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import io.drainer.model.Value;
import io.drainer.model.Value.JsonPatch.Action;
import io.drainer.model.Value.JsonPatch.Edit;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Applies a partial JSON update to a document that is kept as text, and gives the text that MySQL would print. MariaDB's own
 * functions would put a new member last, and give NULL for a document that they find too deep.
 */
public final class PatchedText {
    private PatchedText() {}

    /** The document is null for SQL's NULL, which no edit fits. */
    public static Value.Bytes of(byte @Nullable [] document, Value.JsonPatch patch) {
        try {
            if (document == null) {
                throw new MalformedBytesException("it is NULL");
            }
            JsonTree root = JsonTree.parse(document);
            patch.edits().forEach(edit -> apply(edit, root));
            ByteArrayBuilder text = new ByteArrayBuilder(128);
            root.print(text);
            return new Value.Bytes(text.toByteArray());
        } catch (MalformedBytesException e) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    PatchSql.MISFIT + ": " + e.getMessage(),
                    "give the row the document that it had upstream, or use 'drainer recopy' for its table; then start again",
                    e);
        }
    }

    private static void apply(Edit edit, JsonTree root) {
        List<String> legs = JsonPath.parse(edit.path()).legs();
        JsonTree parent = root;
        for (String leg : legs.subList(0, legs.size() - 1)) {
            parent = parent == null ? null : child(parent, leg);
        }
        String leg = legs.get(legs.size() - 1);
        boolean inserts = edit.action() == Action.INSERT;
        if (parent instanceof JsonTree.Elements array
                && JsonPath.isCell(leg)
                && (inserts || child(array, leg) != null)) {
            List<JsonTree> cells = array.cells();
            int place = (int) Math.max(0, Math.min(cells.size(), JsonPath.cell(leg, cells.size())));
            switch (edit.action()) {
                case INSERT -> cells.add(place, value(edit));
                case REPLACE -> cells.set(place, value(edit));
                case REMOVE -> cells.remove(place);
            }
        } else if (parent instanceof JsonTree.Members object
                && !JsonPath.isCell(leg)
                && inserts == (child(object, leg) == null)) {
            object.byKey().compute(key(leg), (key, old) -> edit.action() == Action.REMOVE ? null : value(edit));
        } else {
            throw new MalformedBytesException("it has no place for an edit at " + edit.path());
        }
    }

    private static @Nullable JsonTree child(JsonTree parent, String leg) {
        if (!JsonPath.isCell(leg)) {
            return parent instanceof JsonTree.Members object ? object.byKey().get(key(leg)) : null;
        }
        List<JsonTree> cells = parent instanceof JsonTree.Elements array ? array.cells() : List.of();
        long place = JsonPath.cell(leg, cells.size());
        return place >= 0 && place < cells.size() ? cells.get((int) place) : null;
    }

    private static ByteReader key(String leg) {
        byte[] name = leg.substring(1).getBytes(UTF_8);
        return name[0] == '"' ? ((JsonTree.Quoted) JsonTree.parse(name)).utf8() : new ByteReader(name);
    }

    private static JsonTree value(Edit edit) {
        Value.Json value = edit.value();
        if (value == null) {
            throw new MalformedBytesException("an edit has no value");
        }
        return JsonTree.parse(PrintedJson.verbatim(value).bytes());
    }
}
