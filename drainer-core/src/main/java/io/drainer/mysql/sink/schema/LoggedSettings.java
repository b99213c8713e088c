package io.drainer.mysql.sink.schema;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.model.statement.Ddl;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.TimeSettings;
import io.drainer.mysql.server.Hosting;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.SqlFailure;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a statement under the settings that were logged beside it, and then puts the connection back as it was. */
record LoggedSettings(DdlSession downstream, Entry.Sql sql, Ddl ddl) {
    private static final Logger LOG = LoggerFactory.getLogger(LoggedSettings.class);

    private static final Pattern NUMBER = Pattern.compile("\\d+");
    private static final int LEAST_USUAL_PACKET = 1 << 20;

    /** Variables that need a privilege, and that refuse statements with these errors while they are on. */
    private static final Map<String, Set<ServerError>> STRICTNESS = Map.of(
            "innodb_strict_mode",
            Set.of(ServerError.UNSUPPORTED_TABLE_OPTION, ServerError.ROW_TOO_LARGE),
            "sql_require_primary_key",
            Set.of(ServerError.PRIMARY_KEY_REQUIRED),
            WantedSettings.GENERATES_KEYS,
            Set.of(ServerError.NOT_SUPPORTED, ServerError.GENERATED_KEY_CONFLICT));

    void run() {
        requireFits();
        use(sql.database());
        Map<String, String> wanted = new WantedSettings(downstream, sql, ddl).values();
        Map<String, String> present = present(wanted.keySet());
        boolean getsKey = wouldGetKey(present);
        List<String> undo = new ArrayList<>();
        downstream.withCleanUp(() -> execute(setAll(wanted, present, undo), getsKey), () -> restore(undo));
    }

    /** Returns the variables that we may not set, and adds to {@code undo} what takes each of the others back. */
    private Set<String> setAll(Map<String, String> wanted, Map<String, String> present, List<String> undo) {
        Set<String> refused = new TreeSet<>();
        present.forEach((name, old) -> {
            String value = requireNonNull(wanted.get(name));
            if (value.equalsIgnoreCase(old)) {
                return;
            }
            if (set(name, value)) {
                undo.add(name + " = " + (name.equals(TimeSettings.CLOCK) ? "DEFAULT" : old));
            } else {
                refused.add(name);
            }
        });
        return refused;
    }

    private void restore(List<String> undo) {
        if (!undo.isEmpty()) {
            downstream.execute("SET SESSION " + String.join(", ", undo));
        }
        downstream.execute(downstream.restoreSettings());
    }

    /** A server drops the connection at a statement that is too long, which would pass for an outage for ever. */
    private void requireFits() {
        int length = sql.text().bytes().length;
        if (length >= LEAST_USUAL_PACKET
                && length + 2 >= Long.parseLong(downstream.session().text("SELECT @@max_allowed_packet"))) {
            throw new DrainerException(
                    ErrorCode.SERVER_REJECTED,
                    "the statement %s has %d bytes, which is more than the downstream's max_allowed_packet"
                            .formatted(Statements.excerpt(sql), length),
                    "raise that to the upstream's, and start again");
        }
    }

    /** Whether the server would generate an invisible primary key, if it were left to. */
    private boolean wouldGetKey(Map<String, String> present) {
        return "1".equals(present.get(WantedSettings.GENERATES_KEYS))
                && ddl instanceof Ddl.CreateTable create
                && create.like() == null
                && !WantedSettings.hasPlainEngine(create)
                && create.clauses().primaryKey().isEmpty()
                && !downstream.table(create.table().value()).exists();
    }

    private void execute(Set<String> refused, boolean getsKey) {
        if (getsKey && refused.contains(WantedSettings.GENERATES_KEYS)) {
            throw staysOn(WantedSettings.GENERATES_KEYS, "would give the table a key of its own");
        }
        Entry.Sql sent = refused.contains(TimeSettings.EXPLICIT_DEFAULTS) ? TimeSettings.withNullsSpeltOut(sql) : sql;
        try {
            downstream.session().execute(new SqlText().append(sent.text().bytes()));
        } catch (DrainerException e) {
            SqlFailure failure = SqlFailure.orThrow(e);
            for (String variable : refused) {
                if (STRICTNESS.getOrDefault(variable, Set.of()).contains(failure.error())) {
                    throw staysOn(variable, "answers with " + failure.describe());
                }
            }
            throw e;
        }
    }

    private DrainerException staysOn(String variable, String effect) {
        return new DrainerException(
                ErrorCode.SERVER_REJECTED,
                "the account may not turn %s off for the statement %s, so the downstream %s"
                        .formatted(variable, Statements.excerpt(sql), effect),
                "grant it %s there, or %s, and start again".formatted(privilege(), Hosting.toSet(variable + " = OFF")));
    }

    /** Where the default database is not there, the statement only has qualified names that concern us. */
    private void use(String database) {
        Supplier<Long> use = () -> downstream.session().execute("USE " + SqlText.quote(database));
        if (database.isEmpty() || DdlSession.ifAvailable(use).isEmpty()) {
            downstream.execute("USE information_schema");
        }
    }

    /** The variables' values, as literals. One that the server lacks is left out: it has no such feature to switch. */
    private Map<String, String> present(Set<String> names) {
        String query = "SHOW SESSION VARIABLES WHERE Variable_name";
        return ImmutableMap.copyOf(downstream
                .session()
                .listIn(query, names, row -> Map.entry(row.getString(1), literal(row.getString(2)))));
    }

    private static String literal(String value) {
        return switch (value) {
            case "ON" -> "1";
            case "OFF" -> "0";
            default -> NUMBER.matcher(value).matches() ? value : "'" + value + "'";
        };
    }

    private boolean set(String name, String value) {
        try {
            downstream.execute("SET SESSION " + name + " = " + value);
            return true;
        } catch (DrainerException | OutageException e) {
            // Under secure_timestamp = YES, MariaDB refuses a clock with the error that elsewhere passes.
            boolean keepsClock =
                    name.equals(TimeSettings.CLOCK) && ServerError.of(e) == ServerError.PREVENTED_BY_OPTION;
            if (e instanceof OutageException && !keepsClock) {
                throw e;
            }
            if (!STRICTNESS.containsKey(name) && new WantedSettings(downstream, sql, ddl).matters(name)) {
                throw keepsClock || ServerError.of(e) == ServerError.GLOBAL_PRIVILEGE_NEEDED ? denied(name, value) : e;
            }
            LOG.debug("The downstream does not let us set {}: {}", name, e.getMessage());
            return false;
        }
    }

    private DrainerException denied(String name, String value) {
        String remedy = name.equals(TimeSettings.CLOCK)
                ? "grant the account BINLOG REPLAY there, under a secure_timestamp other than YES"
                : "grant the account %s there, or %s".formatted(privilege(), Hosting.toSet(name + " = " + value));
        return new DrainerException(
                ErrorCode.SERVER_REJECTED,
                "the statement %s depends on the setting %s, and the downstream does not let us give it the upstream's value"
                        .formatted(Statements.excerpt(sql), name),
                remedy + ", and start again");
    }

    private String privilege() {
        return downstream.session().has(Trait.DYNAMIC_PRIVILEGES) ? "SESSION_VARIABLES_ADMIN" : "SUPER";
    }
}
