package io.drainer.mysql.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.TableName;
import io.drainer.mysql.ddl.Lexeme;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.spi.verify.DefinitionText;
import io.drainer.spi.verify.Renaming;
import java.util.List;
import java.util.Set;

/**
 * Reads a view. Its definer and SQL SECURITY are left out, since a downstream may refuse to keep them.
 *
 * <p>SHOW CREATE VIEW parses the stored query and prints it anew under our settings. So it is the same for a view and
 * for its copy, whatever session made either. The text in information_schema is not, and it also lacks the list of
 * columns, introducers, and every character beyond utf8mb3.
 */
final class ViewText {
    private ViewText() {}

    static DefinitionText read(Catalog catalog, TableName view, Renaming names, boolean alike) {
        // The server cannot print a view that has JSON_TABLE and has lost one of its tables.
        List<Lexeme> query = ServerError.unless(ServerError.NOT_SUPPORTED, () -> catalog.showCreateView(view))
                .map(create -> afterName(Lexeme.of(create)))
                .orElseGet(
                        () -> ViewQuery.lex(catalog.storedView(view).orElse("").getBytes(UTF_8)));
        return new DefinitionText(
                true, false, List.of(), Set.of(ViewQuery.canonical(query, view.schema(), names, alike)));
    }

    /** What follows {@code CREATE ... VIEW database.name}. */
    private static List<Lexeme> afterName(List<Lexeme> create) {
        int at = 0;
        while (!create.get(at).is("VIEW")) {
            at++;
        }
        return create.subList(at + (create.get(at + 2).is(".") ? 4 : 2), create.size());
    }
}
