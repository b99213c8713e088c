package io.drainer.mysql.sink.schema;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Note;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.Spelling;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Spells names as the downstream has them, where only the upstream ignores their letter case. Routes have been applied by
 * now, and their targets may have capitals, so a name that exists as it is written stays.
 */
final class CaseBlindUpstream implements Spelling.Rule {
    private final DdlSession downstream;
    private final boolean storesLowerCase;
    private final Map<String, String> databases = new HashMap<>();

    private CaseBlindUpstream(DdlSession downstream, boolean storesLowerCase) {
        this.downstream = downstream;
        this.storesLowerCase = storesLowerCase;
    }

    static Entry.Sql respell(Entry.Sql sql, DdlSession downstream) {
        CaseBlindUpstream rule =
                new CaseBlindUpstream(downstream, Note.CASE_RULE.of(sql).equals(Optional.of("1")));
        // Where the upstream stores names in lower case, the source has seen to all but the body.
        Entry.Sql head = rule.storesLowerCase ? sql : Spelling.ofHead(sql, DdlReader.read(sql), rule);
        return DdlReader.read(head) instanceof Ddl.Define define ? Spelling.ofBody(head, define, rule) : head;
    }

    @Override
    public String database(String written) {
        return databases.computeIfAbsent(
                written, name -> choose(name, downstream.catalog().databasesInAnyCase(name)));
    }

    @Override
    public String table(TableName written) {
        return choose(written.table(), downstream.table(written).namesInAnyCase());
    }

    /** A routine may name a table that is still to come. */
    private String choose(String written, List<String> present) {
        if (present.contains(written)) {
            return written;
        }
        if (present.size() == 1) {
            return present.get(0);
        }
        return storesLowerCase ? Spelling.lower(written) : written;
    }
}
