package io.drainer.mysql.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.spi.verify.DefinitionText;
import io.drainer.spi.verify.Formula;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The texts are in the forms that MySQL 5.7, MySQL 8.4 and MariaDB 10.11 print. */
class PortableExpressionTest {
    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            (((`a` * 2) + (`b` - 1)) - -(3));            `A` * 2 + (`b` - 1) - -3
            (((`a` > 0) and (0 <> `b`)) or (0 = `a`));   `a` > 0 and `b` <> 0 or `a` = 0
            ((`a` and `b`) and (not(`b`)));              `a` <> 0 and `b` <> 0 and `b` = 0
            (not((`s` like _utf8mb4'it\\'s')));          `s`  not like 'it''s'
            (case when isnull(`a`) then 0x41 end);       case when `a` is null then X'41' end
            regexp_like(lower(`s`),_utf8mb4'a');         lcase(`s`) regexp 'a'
            (now() + interval (`a` % 2) day);            current_timestamp() + interval `a` MOD 2 day
            """)
    void twoWaysToPrintOneExpressionAgree(String mySql, String mariaDb) {
        assertThat(formula(mySql)).isEqualTo(formula(mariaDb));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            (`a` - `b`);            `b` - `a`
            (`a` > 0);              `a` > 1
            (`a` = 2);              `a` <> 2
            ((`a` = 2) and `b`);    `a` = 2 or `b` <> 0
            lower(`s`);             ucase(`s`)
            concat(`s`,'x');        concat(`s`,'X')
            1.5e-7;                 1.5e-8
            """)
    void otherColumnsConstantsAndOperatorsAreADifference(String mySql, String mariaDb) {
        assertThat(formula(mySql).surelyDiffersFrom(formula(mariaDb))).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            ((`a` + `b`) * 2);      `a` + `b` * 2
            (`a` - (`b` - 2));      `a` - `b` - 2
            week(`d`,0);            week(`d`)
            """)
    void whatMayOnlyBePrintingIsNeitherEqualNorADifference(String mySql, String mariaDb) {
        assertThat(formula(mySql)).isNotEqualTo(formula(mariaDb));
        assertThat(formula(mySql).surelyDiffersFrom(formula(mariaDb))).isFalse();
    }

    @Test
    void aViewThatCannotBeDecidedIsNamed() {
        DefinitionText mySql = PortableView.of("(`x`) AS select `t`.`a` AS `a` from `d`.`t` order by `t`.`a`");
        DefinitionText mariaDb = PortableView.of("AS select `t`.`a` AS `x` from `d`.`t` order by 1");

        assertThat(mySql.differencesFrom(mariaDb)).isEmpty();
        assertThat(mySql.undecidedAgainst(mariaDb)).containsExactly("the query");
    }

    private static Formula formula(String printed) {
        return PortableExpression.inTable(Phrase.read(ViewQuery.lex(printed.getBytes(UTF_8))));
    }
}
