package io.drainer.mysql.checks.backlog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.InMemoryCheckpointStore;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.Progress;
import io.drainer.model.TransactionId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.mysql.ddl.Statements;
import io.drainer.spi.Source;
import io.drainer.spi.SourceStream;
import io.drainer.spi.check.Startup;
import io.drainer.state.ResumeState;
import io.drainer.state.StartPoint;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BacklogTest {
    private static final TableName CHILD = new TableName("shop", "child");
    private static final TableName PARENT = new TableName("shop", "parent");

    private int dumps;
    private int statementsSent;

    /** Has one statement in each transaction, and sends one transaction for each poll. */
    private Source binlog(List<String> statements) {
        return Reflection.newProxy(Source.class, (self, method, arguments) -> switch (method.getName()) {
            case "head" -> offset(statements.size());
            case "open" -> dump(statements);
            default -> throw new AssertionError("the search has called " + method);
        });
    }

    private SourceStream dump(List<String> statements) {
        dumps++;
        return new SourceStream() {
            @Override
            public boolean poll(EntryOutput output) {
                String text = statements.get(statementsSent++);
                if (text.isEmpty()) {
                    throw new DrainerException(ErrorCode.POSITION_PURGED, "the rest is gone", "reload");
                }
                output.write(new Entry.Begin(new TransactionId(offset(statementsSent), 0, 0)));
                output.write(Statements.printed(text, "shop", ""));
                output.write(new Entry.Commit());
                return false;
            }

            @Override
            public boolean hidesCascades() {
                return false;
            }

            @Override
            public void close() {}
        };
    }

    private static Position offset(int transactions) {
        return new BinlogOffset("binlog.000001", 4 + transactions);
    }

    private Backlog backlog(String... statements) {
        Progress applied = Progress.at("upstream", offset(0));
        StartPoint start = new StartPoint(StartPoint.Origin.CHECKPOINT, ResumeState.at(applied), applied);
        Startup startup = new Startup(
                new NodeId("orders"),
                new InMemoryCheckpointStore(InstantSource.system()),
                start,
                true,
                false,
                "",
                name -> name,
                false);
        return new Backlog(
                Optional.of(binlog(List.of(statements))),
                new Filter(FilterSettings.EVERYTHING, new MySqlDialect()),
                startup);
    }

    @Test
    void allQuestionsShareOneDumpThatGoesOnlyAsFarAsTheyNeed() {
        Backlog backlog = backlog("CREATE TABLE parent (id INT)", "ALTER TABLE child ENGINE = InnoDB", "DROP VIEW v");

        assertThat(backlog.onAny(List.of(PARENT))).isEqualTo(Backlog.Answer.PENDING);
        assertThat(statementsSent).isEqualTo(1);
        assertThat(backlog.onEngine(CHILD)).isEqualTo(Backlog.Answer.PENDING);
        assertThat(backlog.onEngine(PARENT)).isEqualTo(Backlog.Answer.NONE);

        assertThat(backlog.statements()).hasSize(3);
        assertThat(dumps).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ALTER TABLE child ENGINE = MyISAM                               | PENDING | NONE
            ALTER TABLE child ADD engine INT                                | NONE    | NONE
            ALTER TABLE child COMMENT 'engine; drop foreign key'            | NONE    | NONE
            ALTER TABLE child DROP /* old */ FOREIGN KEY up                 | NONE    | PENDING
            ALTER TABLE child DROP CONSTRAINT up                            | NONE    | PENDING
            ALTER TABLE child DROP CHECK positive                           | NONE    | NONE
            ALTER TABLE child ADD FOREIGN KEY (p) REFERENCES parent (id)    | NONE    | PENDING
            ALTER TABLE parent RENAME COLUMN id TO number                   | NONE    | PENDING
            RENAME TABLE other TO child                                     | PENDING | PENDING
            """)
    void onlyAClauseOnTheEngineOrTheKeyExcusesThose(String statement, Backlog.Answer engine, Backlog.Answer key) {
        Backlog backlog = backlog(statement);

        assertThat(backlog.onEngine(CHILD)).isEqualTo(engine);
        assertThat(backlog.onForeignKey(CHILD, PARENT, Map.of("p", "id"))).isEqualTo(key);
    }

    @Test
    void whatCameBeforeALogFailedStillCounts() {
        Backlog backlog = backlog("DROP TABLE parent", "");

        assertThat(backlog.onEngine(CHILD)).isEqualTo(Backlog.Answer.UNKNOWN);
        assertThat(backlog.onAny(List.of(PARENT))).isEqualTo(Backlog.Answer.PENDING);
    }
}
