package io.drainer.mysql.ddl;

import com.google.common.collect.Iterables;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Token;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Takes out the clauses that a server reads and ignores, since a later one would act on them. */
final class IgnoredClauses {
    private IgnoredClauses() {}

    static Entry.Sql removed(Entry.Sql sql, Flavour writer) {
        Entry.Sql checked = writer.has(Trait.ENFORCED_CHECKS) ? sql : withoutChecks(sql);
        return writer.has(Trait.DESCENDING_INDEXES) ? checked : withoutDescending(checked);
    }

    private static Entry.Sql withoutChecks(Entry.Sql sql) {
        List<TableClause> clauses = TableClause.of(sql);
        if (clauses.stream().noneMatch(clause -> clause.has("CHECK"))) {
            return sql;
        }
        List<Token> all = Statements.tokens(sql);
        Set<Token> removed = new HashSet<>();
        for (TableClause clause : clauses) {
            Cursor in = clause.words();
            if (!in.seek("CHECK", "(")) {
                continue;
            }
            Token keyword = in.next();
            int end = all.indexOf(Iterables.getLast(in.term())) + 1;
            if (clause.kind() == TableClause.Kind.ADD_KEY) {
                int start = all.indexOf(
                        Iterables.getFirst(clause.head(), clause.tokens().get(0)));
                // One comma goes with it: that before it, unless it is the first clause to be left.
                if (all.get(start - 1).is(",") && !removed.contains(all.get(start - 1))) {
                    start--;
                } else if (end < all.size() && all.get(end).is(",")) {
                    end++;
                }
                removed.addAll(all.subList(start, end));
            } else {
                removed.addAll(all.subList(all.indexOf(keyword), end));
            }
        }
        return new SqlEditor(sql).replace(List.copyOf(removed), "").result();
    }

    private static Entry.Sql withoutDescending(Entry.Sql sql) {
        boolean createsIndex =
                DdlReader.read(sql) instanceof Ddl.ChangeTable change && change.change() == Ddl.Change.CREATE_INDEX;
        List<Token> descending = TableClause.of(sql).stream()
                .filter(clause -> createsIndex || clause.kind() == TableClause.Kind.ADD_KEY)
                .flatMap(clause -> clause.tokens().stream())
                .filter(token -> token.is("DESC"))
                .toList();
        return new SqlEditor(sql).replace(descending, "").result();
    }
}
