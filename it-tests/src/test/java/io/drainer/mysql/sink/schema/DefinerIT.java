package io.drainer.mysql.sink.schema;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.model.Entry;
import io.drainer.model.error.OutageException;
import io.drainer.model.statement.Ddl;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.SqlEditor;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DefinerIT extends PlannerFixture {
    private static final String[] DEFINITIONS = {
        "CREATE ALGORITHM=UNDEFINED DEFINER=`app`@`%` SQL SECURITY DEFINER VIEW `v` AS select 1",
        "CREATE DEFINER=`app`@`%` PROCEDURE `p`(a DECIMAL(5,2))\n    COMMENT 'x'\nBEGIN SELECT a; END",
        "CREATE DEFINER=`app`@`%` PROCEDURE `q`()\nmain: BEGIN END",
        "CREATE DEFINER=`app`@`%` EVENT e ON SCHEDULE EVERY 1 DAY DISABLE DO DO 1",
        "ALTER PROCEDURE p SQL SECURITY DEFINER"
    };

    @Test
    void keepsTheDefinerWhereItMay() {
        node.apply(DEFINITIONS);
        assertThat(rights())
                .containsExactly("e app@% DISABLED", "p app@% DEFINER", "q app@% DEFINER", "v app@% DEFINER");
    }

    @Test
    void definesAViewOverObjectsWhoseDefinerHasNoAccount() {
        String view = "CREATE ALGORITHM=UNDEFINED DEFINER=`app`@`%` SQL SECURITY DEFINER VIEW ";
        node.apply("CREATE TABLE t (a INT)", "CREATE DEFINER=`app`@`%` FUNCTION f() RETURNS INT NO SQL RETURN 1");
        node.apply(node.sql(
                (view + "`né` AS SELECT a, f() AS b, 'é' AS c FROM t").getBytes(ISO_8859_1),
                Map.of("character_set_client", "8", "collation_connection", "47")));
        String stored = "SELECT CONCAT_WS(' ', view_definition, character_set_client, collation_connection)"
                + " FROM information_schema.views WHERE table_schema = '$db' AND table_name = 'né'";
        List<String> innermost = column(stored);
        node.apply(view + "v AS SELECT * FROM `né`", view + "w AS SELECT x.a FROM $db.v x JOIN `né` USING (a)");

        assertThat(rights())
                .containsExactly("f app@% DEFINER", "né app@% DEFINER", "v app@% DEFINER", "w app@% DEFINER");
        assertThat(column(stored)).hasSize(1).isEqualTo(innermost);
    }

    @Test
    void whatACrashHasLeftOpenIsClosedAgain() {
        String view = "CREATE ALGORITHM=UNDEFINED DEFINER=`app`@`%` SQL SECURITY DEFINER VIEW ";
        node.apply(
                "CREATE DEFINER=`app`@`%` FUNCTION f() RETURNS INT NO SQL RETURN 1",
                view + "u AS SELECT f() AS a", view + "v AS SELECT a FROM u");
        Entry.Sql outer = node.sql(view + "w AS SELECT a FROM v");
        DdlSession session = newNode(server.endpoint()).ddlSession();
        assertThatThrownBy(() -> new OrphanedObjects(session, node.node()).define(outer, () -> {
                    session.run(outer);
                    session.session().abort();
                }))
                .isInstanceOf(OutageException.class);
        assertThat(rights())
                .containsExactly("f app@% INVOKER", "u app@% INVOKER", "v app@% INVOKER", "w app@% DEFINER");

        assertThat(node.plan(view + "w AS SELECT a FROM v").finish()).isEmpty();
        assertThat(rights())
                .containsExactly("f app@% DEFINER", "u app@% DEFINER", "v app@% DEFINER", "w app@% DEFINER");
        assertThat(new OpenedRows(node.connection(), node.node()).read()).isEmpty();
    }

    @Test
    void lendsItsOwnRightsToNobody() {
        limitedNode().apply(DEFINITIONS);
        String us = " " + database + "@% ";
        assertThat(rights())
                .containsExactly(
                        "e" + us + "DISABLED", "p" + us + "INVOKER", "q" + us + "INVOKER", "v" + us + "INVOKER");
    }

    @Test
    void findsThePlaceAfterAFunctionsType() {
        Entry.Sql sql = node.sql("CREATE FUNCTION `f`() RETURNS enum('a)','b') CHARSET gbk COLLATE gbk_bin\n"
                + "    DETERMINISTIC\nRETURN 'b'");
        SqlEditor editor = new SqlEditor(sql);
        editor.set(((Ddl.Define) DdlReader.read(sql)).security(), "SQL SECURITY ", "INVOKER");
        node.apply(editor.result());
        assertThat(rights()).singleElement().asString().endsWith("INVOKER");
    }

    private List<String> rights() {
        return column("""
                SELECT CONCAT_WS(' ', TABLE_NAME, DEFINER, SECURITY_TYPE) FROM information_schema.VIEWS
                WHERE TABLE_SCHEMA = '$db'
                UNION SELECT CONCAT_WS(' ', ROUTINE_NAME, DEFINER, SECURITY_TYPE) COLLATE utf8mb3_bin
                FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA = '$db'
                UNION SELECT CONCAT_WS(' ', EVENT_NAME, DEFINER, STATUS) COLLATE utf8mb3_bin
                FROM information_schema.EVENTS WHERE EVENT_SCHEMA = '$db'
                ORDER BY 1""");
    }
}
