package io.drainer.mysql.adapt;

import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.TableClause.Kind;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.TableFacts;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The types of columns, and their attributes other than defaults and checks. */
record ColumnTypes(Draft draft, ColumnSpec column) {
    private static final int MYSQL_MAX_SCALE = 30;
    private static final int MYSQL_MAX_MEMBER = 255;

    static void restate(Draft draft) {
        draft.columns().forEach(column -> new ColumnTypes(draft, column).restate());
    }

    private void restate() {
        if (draft.leavesMariaDb()) {
            refuseOwnTypes();
            leaveMariaDb();
        } else if (draft.entersMariaDb()) {
            enterMariaDb();
        }
        if (draft.loses(Trait.DATA_DICTIONARY)) {
            leaveMySql8();
        }
        if (draft.loses(Trait.INVISIBLE_COLUMNS)) {
            lose("INVISIBLE", "lacks");
        }
        if (draft.loses(Trait.COLUMN_SRIDS)) {
            lose("SRID", "lacks");
        }
        if (draft.gains(Trait.STANDARD_KEYS)
                && column.has("AUTO_INCREMENT")
                && column.type().get(0).isAny("FLOAT", "DOUBLE", "REAL")) {
            refuse("has AUTO_INCREMENT on the %s column".formatted(column.typeName()), "BIGINT");
        }
        if (draft.gains(Trait.DATA_DICTIONARY) && hasLongMember()) {
            refuse("has a member of more than 255 characters in the column", "VARCHAR");
        }
        if ((draft.loses(Trait.JSON_TYPE) || draft.gains(Trait.JSON_TYPE)) && computesFromJson()) {
            draft.warn(("computes %s from JSON, which only one of the two servers keeps as text,"
                            + " so `drainer verify` should show that the results agree")
                    .formatted(column.name()));
        }
        if ((draft.changesFamily() || draft.loses(Trait.DATA_DICTIONARY) || draft.gains(Trait.DATA_DICTIONARY))
                && expression().stream().anyMatch(word -> word.keyword().matches("RLIKE|REGEXP.*"))) {
            draft.warn(("computes %s with a regular expression, for which each server has its own library,"
                            + " so `drainer verify` should show that the results agree")
                    .formatted(column.name()));
        }
    }

    private boolean hasLongMember() {
        return column.type().get(0).isAny("ENUM", "SET")
                && column.type().stream()
                        .filter(token -> token.type() == Token.Type.STRING && !token.garbled())
                        .anyMatch(member -> member.unquoted()
                                        .replaceAll("\\\\(.)", "$1")
                                        .codePoints()
                                        .count()
                                > MYSQL_MAX_MEMBER);
    }

    private void refuseOwnTypes() {
        String type = column.typeName();
        switch (type) {
            case "UUID" -> refuse("has the UUID column", "CHAR(36)");
            case "INET4", "INET6" -> refuse("has the %s column".formatted(type), "VARCHAR(45)");
            case "YEAR" -> {
                if (column.size(0).equals(Optional.of(2))) {
                    refuse("has the YEAR(2) column", "YEAR");
                }
            }
            case "DECIMAL", "DEC", "NUMERIC", "FIXED" -> {
                if (column.size(1).orElse(0) > MYSQL_MAX_SCALE) {
                    refuse("has more than 30 digits after the point in the column", "DECIMAL with fewer");
                }
            }
            default -> {}
        }
    }

    private void refuse(String what, String instead) {
        draft.stop(
                "%s %s, which %s does not allow".formatted(what, column.name(), draft.server()),
                "make that column %s upstream before the table is copied, or %s".formatted(instead, Draft.LEAVE_OUT));
    }

    private void leaveMariaDb() {
        if (column.typeName().equals("JSON")) {
            spellOutJson();
        }
        draft.replace(column.attribute("PERSISTENT"), "STORED");
        // MariaDB only notes this number, where MySQL's SRID would refuse values.
        draft.remove(column.attribute("REF_SYSTEM_ID"));
        draft.remove(column.attribute("WITHOUT", "SYSTEM"));
        lose("COMPRESSED", "lacks");
        if ((column.has("NULL") || column.has("DEFAULT", "NULL")) && isInPrimaryKey()) {
            // MariaDB overrules these words, and MySQL refuses them.
            draft.remove(column.attribute("NULL"));
            draft.remove(column.attribute("DEFAULT", "NULL"));
        }
    }

    /** A check of the column's own takes the place of MariaDB's. */
    private void spellOutJson() {
        draft.replace(
                column.type(),
                "LONGTEXT CHARACTER SET utf8mb4" + (column.has("COLLATE") ? "" : " COLLATE utf8mb4_bin"));
        if (!column.checks().isEmpty()) {
            return;
        }
        String check = "CHECK (json_valid(%s))".formatted(SqlText.quote(column.name()));
        if (column.clause().kind() == Kind.ADD_COLUMN
                && column.has("NOT", "NULL")
                && !column.has("DEFAULT")
                && draft.ddl() instanceof Ddl.ChangeTable change
                && draft.table().exists()
                && new TableFacts(draft.downstream(), change.table().value()).hasRow("LIMIT 1")) {
            draft.warn(
                    "leaves %s NOT ENFORCED, since MariaDB gave the table's rows an empty text there".formatted(check));
            check += " NOT ENFORCED";
        }
        List<Token> last = column.attributes().stream()
                .takeWhile(tokens -> !tokens.get(0).isAny("FIRST", "AFTER", "PARTITION", "REMOVE"))
                .reduce(column.type(), (earlier, later) -> later);
        draft.insertAfter(Words.last(last), check);
    }

    private boolean isInPrimaryKey() {
        List<String> stated = ((Ddl.OfTable) draft.ddl()).clauses().primaryKey();
        if (!stated.isEmpty()) {
            return stated.stream().anyMatch(column.name()::equalsIgnoreCase);
        }
        String formerly = column.clause().formerly();
        return formerly != null
                && draft.clauses(Kind.DROP_KEY).stream()
                        .noneMatch(drop -> drop.tokens().stream()
                                .anyMatch(word -> word.unquoted().equalsIgnoreCase("PRIMARY")))
                && draft.table().hasKey("PRIMARY", key -> key.columns().contains(Words.fold(formerly)));
    }

    private void enterMariaDb() {
        draft.remove(column.attribute("COLUMN_FORMAT"));
        draft.remove(column.attribute("STORAGE"));
        if (column.isLarge() && ColumnDefaults.isLiteral(column.defaultValue()) && !column.has("DEFAULT", "NULL")) {
            // Outside strict mode MySQL takes an empty default here, and ignores it.
            draft.remove(column.attribute("DEFAULT"));
        }
        if (column.clause().isGenerated()) {
            draft.remove(column.attribute("NULL"));
            if (column.has("NOT", "NULL")) {
                draft.remove(column.attribute("NOT", "NULL"));
                draft.warn("loses NOT NULL of the generated column %s, which %s does not allow"
                        .formatted(column.name(), draft.server()));
            }
            if (isInPrimaryKey()) {
                draft.stopUntilByHand(
                        "has the generated column %s in its primary key, which %s does not allow"
                                .formatted(column.name(), draft.server()),
                        "with a plain column in place of the generated one");
            }
        } else if (column.has("NOT", "NULL") && !column.has("DEFAULT") && !column.has("AUTO_INCREMENT")) {
            lose("INVISIBLE", "allows only with a default");
        }
    }

    private void leaveMySql8() {
        if (column.typeName().equals("GEOMCOLLECTION")) {
            draft.replace(column.type(), "GEOMETRYCOLLECTION");
        }
        Stream.of("VISIBLE", "ENGINE_ATTRIBUTE", "SECONDARY_ENGINE_ATTRIBUTE")
                .forEach(word -> draft.remove(column.attribute(word)));
        draft.remove(column.attribute("NOT", "SECONDARY"));
        List<Token> collation = column.attribute("COLLATE");
        if (column.clause().isGenerated() && !collation.isEmpty()) {
            // The other servers take it only before the expression.
            List<Token> before = column.attributes().stream()
                    .takeWhile(tokens -> tokens.get(0).isAny("CHARACTER", "CHARSET", "CHAR"))
                    .reduce(column.type(), (earlier, later) -> later);
            draft.remove(collation);
            draft.insertAfter(Words.last(before), draft.moved(collation));
        }
    }

    /** None unless the column is generated. */
    private List<Token> expression() {
        return column.has("AS") ? column.attribute("AS") : column.attribute("GENERATED");
    }

    private boolean computesFromJson() {
        List<Token> expression = expression();
        return IntStream.range(0, expression.size())
                .anyMatch(at ->
                        expression.get(at).keyword().startsWith("JSON_") || Words.match(expression, at, "-", ">"));
    }

    private void lose(String attribute, String why) {
        if (column.has(attribute)) {
            draft.remove(column.attribute(attribute));
            draft.warn(
                    "loses %s of the column %s, which %s %s".formatted(attribute, column.name(), draft.server(), why));
        }
    }
}
