package io.drainer.mysql.adapt;

import com.google.common.primitives.Ints;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.KeyDefinition;
import io.drainer.mysql.ddl.KeyDefinition.Sort;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;

/**
 * Keys that are too long for InnoDB. MySQL refuses them. MariaDB makes a plain one shorter, which can be spelt out, and
 * keeps a unique one as a hash in a hidden column, which cannot.
 */
record KeyLengths(Draft draft) {
    private static final int MAX_KEY_BYTES = 3072;
    private static final int TINY_BYTES = 255;
    private static final int MAX_CHARACTER_BYTES = 4;

    /** @param name such as "the index k" */
    void restate(KeyDefinition key, String name, boolean hashed) {
        if (key.parts().stream()
                .anyMatch(part -> !Words.find(part, "WITHOUT", "OVERLAPS").isEmpty())) {
            draft.stopUntilByHand(
                    "has %s WITHOUT OVERLAPS, which %s lacks".formatted(name, draft.server()), "without that index");
        } else if (key.sort() == Sort.UNIQUE && (hashed || isTooLong(key.parts()))) {
            refuse(name);
        } else if (key.sort() == Sort.INDEX) {
            for (List<Token> part : key.parts()) {
                if (!Words.at(part, 1).is("(") && isTooLong(List.of(part))) {
                    ColumnSpec column = column(part).orElseThrow();
                    int bytes = column.typeName().startsWith("TINY") ? TINY_BYTES : MAX_KEY_BYTES;
                    draft.insertAfter(part.get(0), "(" + bytes / characterBytes(column) + ")");
                }
            }
        }
    }

    void refuseLongInlineKey(ColumnSpec column) {
        if (column.has("UNIQUE")
                && isTooLong(List.of(List.of(Words.last(column.clause().head()))))) {
            refuse("the index on " + column.name());
        }
    }

    private void refuse(String name) {
        draft.stop(
                "has %s as a long unique key (USING HASH), which %s lacks".formatted(name, draft.server()),
                "give that key a prefix length upstream before the table is copied, or " + Draft.LEAVE_OUT);
    }

    private boolean isTooLong(List<List<Token>> parts) {
        // The first sum asks the downstream nothing.
        return bytes(parts, column -> MAX_CHARACTER_BYTES) > MAX_KEY_BYTES
                && bytes(parts, this::characterBytes) > MAX_KEY_BYTES;
    }

    /** Only strings are counted. */
    private long bytes(List<List<Token>> parts, ToIntFunction<ColumnSpec> characterBytes) {
        long bytes = 0;
        for (List<Token> part : parts) {
            ColumnSpec column = column(part).orElse(null);
            if (column != null && column.isString()) {
                long length = Optional.ofNullable(
                                Ints.tryParse(Words.at(part, 2).text()))
                        .orElse(
                                column.isLarge()
                                        ? Integer.MAX_VALUE
                                        : column.size(0).orElse(1));
                bytes += length * characterBytes.applyAsInt(column);
            }
        }
        return bytes;
    }

    private Optional<ColumnSpec> column(List<Token> part) {
        String name = part.get(0).unquoted();
        return draft.columns().stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .findAny()
                .or(() -> draft.table().column(name));
    }

    private int characterBytes(ColumnSpec column) {
        if (column.typeName().matches(".*(BINARY|BLOB)")) {
            return 1;
        }
        ColumnCollations collations = new ColumnCollations(draft);
        String characterSet = (draft.clauses().contains(column.clause())
                        ? collations.of(column.clause())
                        : collations.after(column))
                .characterSet();
        return draft.downstream()
                .findText(
                        "SELECT maxlen FROM information_schema.character_sets WHERE character_set_name IN (?, ?)",
                        characterSet,
                        characterSet.replace("mb3", ""))
                .map(Integer::parseInt)
                .orElse(MAX_CHARACTER_BYTES);
    }
}
