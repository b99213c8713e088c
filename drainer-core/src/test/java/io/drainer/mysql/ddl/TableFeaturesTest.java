package io.drainer.mysql.ddl;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.TableName;
import org.junit.jupiter.api.Test;

class TableFeaturesTest {
    @Test
    void readsTheMembersOfAMergeTable() {
        String merge = "CREATE TABLE `m` (`union` int COMMENT 'UNION=(`no`)') ENGINE=MRG_MyISAM";

        assertThat(TableFeatures.union(merge + " UNION=(`a`,`other`.`b)`)", "d"))
                .containsExactly(new TableName("d", "a"), new TableName("other", "b)"));
        assertThat(TableFeatures.union(merge, "d")).isEmpty();
    }

    @Test
    void readsClausesAndNotNamesOrText() {
        String definition = """
                CREATE TABLE `engine` (
                  `srid` varchar(9) CHARACTER SET latin2 COLLATE latin2_bin COMMENT 'ENGINE=CSV, PRIMARY KEY',
                  `set` char(9) GENERATED ALWAYS AS (charset(`srid`)) VIRTUAL,
                  `place` point NOT NULL /*!80003 SRID 4326 */,
                  FULLTEXT KEY `words` (`srid`) /*!50100 WITH PARSER `ngram` */
                ) /*!50100 TABLESPACE `Cold` */ ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*!80016 ENCRYPTION='Y' */""";

        assertThat(TableFeatures.of(definition))
                .hasToString(
                        "{CHARSET=[latin2, utf8mb4], COLLATE=[latin2_bin], SRID=[4326], PARSER=[ngram], TABLESPACE=[Cold], ENGINE=[innodb], ENCRYPTION=[y]}");
    }
}
