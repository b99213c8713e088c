package io.drainer.mysql.adapt;

import com.google.common.collect.Lists;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.Cursor;
import io.drainer.mysql.ddl.KeyDefinition.Sort;
import io.drainer.mysql.ddl.TableClause;
import io.drainer.mysql.ddl.TableOptions;
import io.drainer.mysql.server.Trait;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** A table's engine, its options and its partitions. */
record StorageOptions(Draft draft, TableClause clause) {
    /** These mean nothing outside Aria, or only tune what another option does. */
    private static final List<String> IDLE_OUTSIDE_MARIADB = List.of(
            "PAGE_CHECKSUM",
            "TRANSACTIONAL",
            "PAGE_COMPRESSION_LEVEL",
            "ENCRYPTION_KEY_ID",
            "TABLE_CHECKSUM",
            "SEQUENCE");

    private static final List<String> IDLE_OUTSIDE_MYSQL_8 =
            List.of("AUTOEXTEND_SIZE", "ENGINE_ATTRIBUTE", "SECONDARY_ENGINE", "SECONDARY_ENGINE_ATTRIBUTE");

    static void restate(Draft draft) {
        if (draft.ddl() instanceof Ddl.OfTable ddl) {
            new StorageOptions(draft, Words.last(draft.clauses())).restate(ddl);
        }
    }

    private void restate(Ddl.OfTable ddl) {
        if (draft.leavesMariaDb()) {
            leaveMariaDb(ddl);
        } else if (draft.entersMariaDb()) {
            List<Token> encryption = option("ENCRYPTION");
            draft.replace(encryption, value(encryption).equals("y") ? "ENCRYPTED=YES" : "ENCRYPTED=DEFAULT");
            lose("COMPRESSION", Set.of("", "none"));
            if (Set.of("", "innodb_system", "innodb_file_per_table").contains(value(option("TABLESPACE")))) {
                draft.remove(option("TABLESPACE"));
            } else {
                lose("TABLESPACE", Set.of());
            }
        }
        if (draft.loses(Trait.DATA_DICTIONARY)) {
            IDLE_OUTSIDE_MYSQL_8.forEach(name -> draft.remove(option(name)));
        }
        restatePartitions(ddl);
    }

    private void leaveMariaDb(Ddl.OfTable ddl) {
        Ddl.Option engine = ddl.clauses().engine();
        if (engine != null && Set.of("aria", "maria").contains(engine.value())) {
            draft.stopUntilByHand("has ENGINE=Aria, which %s lacks".formatted(draft.server()), "with ENGINE=InnoDB");
        }
        IDLE_OUTSIDE_MARIADB.forEach(name -> draft.remove(option(name)));
        if (value(option("ROW_FORMAT")).equals("page")) {
            draft.remove(option("ROW_FORMAT"));
        }
        lose("PAGE_COMPRESSED", Set.of("0", "off", "no", "default"));
        List<Token> encrypted = option("ENCRYPTED");
        draft.replace(encrypted, value(encrypted).equals("yes") ? "ENCRYPTION='Y'" : "ENCRYPTION='N'");
    }

    private void restatePartitions(Ddl.OfTable ddl) {
        List<Token> tokens = clause.tokens();
        boolean partitions = isPartitioned(tokens);
        if (draft.gains(Trait.NATIVE_PARTITIONS_ONLY)
                && (partitions || ddl.clauses().engine() != null)
                && !Set.of("", "innodb", "aria").contains(draft.engine())
                && (partitions || (isPartitioned(draft.table().options()) && !clause.has("REMOVE")))) {
            draft.stopUntilByHand(
                    "has partitions with ENGINE=%s, which %s allows only with InnoDB"
                            .formatted(draft.engine(), draft.server()),
                    "with ENGINE=InnoDB");
        }
        if (draft.leavesMariaDb()
                && IntStream.range(0, tokens.size())
                        .anyMatch(at -> Words.match(tokens, at, "PARTITION", "*", "DEFAULT")
                                || Words.match(tokens, at, "IN", "(", "DEFAULT"))) {
            draft.stopUntilByHand(
                    "has a DEFAULT partition, which %s lacks".formatted(draft.server()), "without partitions");
        }
        if (draft.leavesMariaDb() && (clause.has("CONVERT", "PARTITION") || clause.has("CONVERT", "TABLE"))) {
            draft.stopUntilByHand(
                    "converts between a partition and a table, which %s cannot".formatted(draft.server()),
                    "with EXCHANGE PARTITION");
        }
        if (draft.gains(Trait.STANDARD_KEYS) && isByKey(tokens) && hashesPrefix(tokens)) {
            draft.stopUntilByHand(
                    "has a column of which a key has only a prefix in PARTITION BY KEY, which %s does not allow"
                            .formatted(draft.server()),
                    "without that column in PARTITION BY KEY");
        }
        if ((draft.changesFamily() || CollationMapping.mayHaveStandIns(draft))
                && ddl instanceof Ddl.ChangeTable change
                && TableOptions.picksRowsByPartition(draft.sql(), change)
                && isByKey(draft.table().options())
                && (draft.changesFamily() || mayHashText())) {
            // The hash of a text depends on its collation, which may be a stand-in.
            draft.stop(
                    "names partitions by KEY, which may hold other rows downstream",
                    "pass over it with `drainer skip`, and copy its tables again with `drainer recopy`");
        }
    }

    private static boolean isPartitioned(List<Token> options) {
        return !Words.find(options, "PARTITION", "BY").isEmpty();
    }

    private static boolean isByKey(List<Token> options) {
        return !Words.find(options, "BY", "KEY").isEmpty()
                || !Words.find(options, "BY", "LINEAR", "KEY").isEmpty();
    }

    /** PARTITION BY KEY names its columns, or else has those of the primary key or a unique one. */
    private boolean mayHashText() {
        ExistingTable table = draft.table();
        Set<String> compared = ComparedText.among(table.keys(), table.options());
        return table.columns().stream()
                .anyMatch(column -> column.isText() && compared.contains(Words.fold(column.name())));
    }

    /** Without columns of its own, PARTITION BY KEY has those of the primary key. */
    private boolean hashesPrefix(List<Token> options) {
        Cursor in = clause.words().over(options);
        List<String> hashed = in.find("KEY") && in.seek("(")
                ? Lists.transform(in.list(), item -> Words.fold(item.peek(0).unquoted()))
                : List.of();
        return draft.keys()
                .filter(key -> hashed.isEmpty() ? key.sort() == Sort.PRIMARY : CheckConstraints.isUnique(key))
                .flatMap(key -> key.parts().stream())
                .anyMatch(part -> Words.at(part, 1).is("(")
                        && (hashed.isEmpty()
                                || hashed.contains(Words.fold(part.get(0).unquoted()))));
    }

    /** MariaDB prints the options that an engine defines as quoted names. */
    private List<Token> option(String name) {
        List<Token> tokens = clause.tokens();
        for (int at = 0; at + 1 < tokens.size(); at = Words.endOfTerm(tokens, at)) {
            Token word = tokens.get(at);
            boolean signed = Words.at(tokens, at + 1).is("=") && at + 2 < tokens.size();
            if (word.isName()
                    && word.unquoted().equalsIgnoreCase(name)
                    && (signed || (word.is(name) && !tokens.get(at + 1).isAny(",", "(", "WITH", "INTO", "TABLESPACE")))
                    && !Words.at(tokens, at - 1)
                            .isAny("TO", "AS", "RENAME", "TABLE", "PARTITION", "DISCARD", "IMPORT")) {
                return tokens.subList(at, at + (signed ? 3 : 2));
            }
        }
        return List.of();
    }

    private static String value(List<Token> option) {
        return Words.fold(Words.at(option, option.size() - 1).unquoted());
    }

    private void lose(String name, Set<String> off) {
        List<Token> option = option(name);
        draft.remove(option);
        if (!option.isEmpty() && !off.contains(value(option))) {
            draft.warn("loses %s, which %s lacks".formatted(Words.text(option), draft.server()));
        }
    }
}
