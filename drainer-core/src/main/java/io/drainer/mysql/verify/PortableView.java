package io.drainer.mysql.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.mysql.server.SqlText;
import io.drainer.spi.verify.DefinitionText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A view between unlike servers. Its columns are named apart from its query, because MySQL 8 prints a list of them where
 * the others print aliases, and because a server makes up the name of an expression from the way it was written.
 */
final class PortableView {
    private PortableView() {}

    /** @param canonical what {@link ViewQuery} has made of it */
    static DefinitionText of(String canonical) {
        List<Phrase> view = Phrase.read(ViewQuery.lex(canonical.getBytes(UTF_8)));
        boolean listsColumns =
                Phrase.at(view, 0).isGroup() && Phrase.at(view, 1).is("as");
        List<Phrase> query = view.subList(listsColumns ? 2 : Phrase.at(view, 0).is("as") ? 1 : 0, view.size());
        List<Phrase> columns = listsColumns ? view.get(0).parts() : aliases(query);
        return new DefinitionText(
                true,
                false,
                List.of(),
                Set.of(CommonDefinition.viewColumns(columns.stream()
                        .filter(Phrase::isName)
                        .map(Phrase::unquoted)
                        .toList())),
                Map.of(),
                Map.of("the query", PortableExpression.inView(withoutAliases(query))),
                Set.of(),
                List.of());
    }

    /** Those of the first SELECT. */
    private static List<Phrase> aliases(List<Phrase> query) {
        if (Phrase.at(query, 0).isGroup()) {
            return aliases(query.get(0).parts());
        }
        List<Phrase> aliases = new ArrayList<>();
        for (int place = 0;
                place < query.size() && !query.get(place).is("from", "union", "intersect", "except");
                place++) {
            if (isAlias(query, place)) {
                aliases.add(query.get(place + 1));
            }
        }
        return aliases;
    }

    private static List<Phrase> withoutAliases(List<Phrase> query) {
        List<Phrase> kept = new ArrayList<>();
        for (int place = 0; place < query.size(); place++) {
            if (isBareCommonTable(query, place)) {
                kept.add(Phrase.of(SqlText.quote(query.get(place).word())));
            } else if (!isAlias(query, place) && !isAlias(query, place - 1)) {
                kept.add(query.get(place));
            }
        }
        return kept;
    }

    /** MariaDB does not quote the name in WITH. */
    private static boolean isBareCommonTable(List<Phrase> query, int place) {
        return !query.get(place).isName()
                && Phrase.at(query, place - 1).is("with", "recursive", ",")
                && Phrase.at(query, place + 1).is("as")
                && Phrase.at(query, place + 2).isGroup();
    }

    private static boolean isAlias(List<Phrase> query, int place) {
        return Phrase.at(query, place).is("as") && Phrase.at(query, place + 1).isName();
    }
}
