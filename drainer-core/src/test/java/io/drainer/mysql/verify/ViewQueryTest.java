package io.drainer.mysql.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.table.CaseRule;
import io.drainer.mysql.ddl.Statements;
import io.drainer.spi.verify.Renaming;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** The texts are in the forms that MySQL 8.0, 8.4 and 9.6 print. */
class ViewQueryTest {
    private static final Renaming AS_IS =
            new Renaming(UnaryOperator.identity(), UnaryOperator.identity(), CaseRule.SENSITIVE);

    @Test
    void versionsThatPrintOneQueryInTwoWaysAgree() {
        String old =
                "select concat(convert(`t`.`a` using utf8),`t`.`b`) AS `c` from `d`.`t` where exists(select 1) is false";
        String young = "select concat(`t`.`a`,`t`.`b`) AS `c` from `d`.`t` where (not exists(select 1))";

        assertThat(canonical(old, AS_IS, false)).isEqualTo(canonical(young, AS_IS, false));
        assertThat(canonical(
                        "select exists(select 1) is true,exists(select 2) is not true,exists(select 3) is not false",
                        AS_IS,
                        false))
                .isEqualTo(canonical("select exists(select 1),(not exists(select 2)),exists(select 3)", AS_IS, false));
        assertThat(canonical(old, AS_IS, true)).isNotEqualTo(canonical(young, AS_IS, true));
        assertThat(canonical(young.replace("(not ", "("), AS_IS, false)).isNotEqualTo(canonical(young, AS_IS, false));
        assertThat(canonical("select convert(`t`.`a` using latin1) AS `c`", AS_IS, false))
                .contains("latin1");
    }

    @Test
    void soDoTheExpressionsInATable() {
        String column =
                "`b` text GENERATED ALWAYS AS (concat(%s,'é convert(x using utf8)',(`u` <> %s))) VIRTUAL /*!80023 INVISIBLE */";
        String young = column.formatted("lower(`a`)", "(`a` collate utf8mb3_bin)");

        assertThat(unify(column.formatted(
                        "convert(lower(`a`) using utf8mb4)", "convert((`a` collate utf8_bin) using utf8mb4)")))
                .isEqualTo(unify(young))
                .isEqualTo(young);
        assertThat(ViewQuery.unifyExpressions("hex(convert(`a` using utf8))", true))
                .isEqualTo("hex(convert(`a` using utf8mb3))");
        assertThat(unify(") ENGINE=InnoDB DEFAULT CHARSET=utf8 COLLATE=utf8_bin"))
                .isEqualTo(") ENGINE=InnoDB DEFAULT CHARSET=utf8mb3 COLLATE=utf8mb3_bin");
    }

    @Test
    void whereASideIgnoresLetterCaseNamesDoAndStringsDoNot() {
        Renaming folding = new Renaming(CaseRule.IGNORED::fold, CaseRule.IGNORED::fold, CaseRule.IGNORED);
        String view =
                "with `Big` as (select `Sea`.`Cod`.`Id` AS `Id` from `Sea`.`Cod`) select `X`.`Id` AS `Id`,'%s' AS `s` from `Big` `X`";

        assertThat(canonical(view.formatted("A"), folding, true))
                .isEqualTo(canonical(
                        view.toLowerCase(Locale.ROOT)
                                .replace("` as `", "` AS `")
                                .replace("' as", "' AS")
                                .formatted("A"),
                        folding,
                        true))
                .isNotEqualTo(canonical(view.formatted("a"), folding, true));
    }

    @Test
    void routesChangeTablesAndFunctionsButNotWhatLooksLikeThem() {
        Renaming routes =
                new Renaming(name -> new TableName("e", "new_" + name.table()), name -> "e", CaseRule.SENSITIVE);

        assertThat(canonical(
                        "select `f`(`d`.`t`.`a`),trim('x' from `p`.`t`),'`d`.`t`' from (`d`.`t` join `d`.`u` `p`)",
                        routes,
                        true))
                .isEqualTo(canonical(
                        "select `e`.`f`(`t`.`a`),trim('x' from `p`.`t`),'`d`.`t`' from (`e`.`new_t` `t` join `e`.`new_u` `p`)",
                        AS_IS,
                        true));
    }

    @Test
    void namesakesInTwoDatabasesAreToldApart() {
        String view = "select `%s`.`t`.`a` AS `a` from (`d`.`t` join `e`.`t`)";

        assertThat(canonical(view.formatted("d"), AS_IS, true))
                .isNotEqualTo(canonical(view.formatted("e"), AS_IS, true));
    }

    private static String unify(String line) {
        return ViewQuery.unifyExpressions(line, false);
    }

    private static String canonical(String query, Renaming names, boolean alike) {
        Entry.Sql sql = new Entry.Sql(new Value.Bytes(query.getBytes(UTF_8)), "", Map.of());
        return ViewQuery.canonical(Statements.tokens(sql), "d", names, alike);
    }
}
