package io.drainer.mysql.checks.facts;

import com.google.common.collect.Iterables;
import io.drainer.mysql.server.Hosting;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The fixes that checks share. */
public final class Fixes {
    private static final int MAX_STATEMENTS = 100;
    private static final Pattern SETTING = Pattern.compile("^SET (PERSIST|GLOBAL) ");

    private Fixes() {}

    /**
     * The fix for statements that are written for a MySQL of one's own, and may hold SET PERSIST or SET GLOBAL. Those
     * become what this server takes, which for a hosted one is words.
     */
    public static String on(CheckedServer server, Collection<String> statements, Collection<String> notes) {
        Hosting hosting = server.hosting();
        List<String> sql = new ArrayList<>();
        List<String> settings = new ArrayList<>();
        for (String statement : statements) {
            Matcher setting = SETTING.matcher(statement);
            if (!setting.find()) {
                sql.add(statement);
                continue;
            }
            settings.add(statement.substring(setting.end()));
            if (hosting == Hosting.UNKNOWN) {
                sql.add(server.has(Trait.PERSISTED_VARIABLES) ? statement : setting.replaceFirst("SET GLOBAL "));
            }
        }
        List<String> words = new ArrayList<>(List.of(server.where()));
        words.addAll(notes);
        if (!settings.isEmpty() && hosting != Hosting.UNKNOWN) {
            words.set(
                    0,
                    "%s, set %s in %s".formatted(server.where(), String.join(", then ", settings), hosting.settings()));
        } else if (!settings.isEmpty() && !server.has(Trait.CLUSTER)) {
            if (!server.has(Trait.PERSISTED_VARIABLES)
                    && statements.stream().anyMatch(statement -> statement.startsWith("SET PERSIST "))) {
                words.add("set it in the option file too, or a restart undoes it");
            }
            words.add("on a hosted server, use " + hosting.settings());
        }
        String note = String.join("; ", words);
        return sql.isEmpty() ? note : sql(sql, note);
    }

    public static String on(CheckedServer server, String statement, String... notes) {
        return on(server, List.of(statement), List.of(notes));
    }

    /**
     * A statement for {@link #on} that gets the account past a switch: the privilege to override it, or else turning it off,
     * since a provider's customer may not have that privilege to give.
     */
    public static String pastSwitch(CheckedServer server, String variable, String privilege) {
        return server.hosting() == Hosting.UNKNOWN
                ? server.grants().granting(privilege, "*.*")
                : "SET PERSIST %s = OFF".formatted(variable);
    }

    /** A fix that can be pasted into a client as it stands, since the note is a comment. */
    public static String sql(String statement, String note) {
        return sql(List.of(statement), note);
    }

    public static String sql(Collection<String> statements, String note) {
        String more = statements.size() > MAX_STATEMENTS
                ? "; check again for %d more".formatted(statements.size() - MAX_STATEMENTS)
                : "";
        return String.join("; ", Iterables.limit(statements, MAX_STATEMENTS)) + "; -- " + note + more;
    }

    /** One statement for each of the things. */
    public static <T> String forEach(Collection<T> things, Function<T, String> statement, String note) {
        return sql(things.stream().map(statement).toList(), note);
    }
}
