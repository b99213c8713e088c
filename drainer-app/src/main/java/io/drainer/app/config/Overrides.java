package io.drainer.app.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import io.drainer.app.toml.Findings;
import io.drainer.app.toml.TomlParser;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/** Lays the Go drainer's environment variables over the file, before it is read. Its flags arrive as those variables. */
public final class Overrides {
    /** Stands for the file where there is none, also in messages. */
    public static final Path NO_FILE = Path.of("(no configuration file)");

    /** The other spellings that Go has for a switch. */
    private static final ImmutableMap<String, String> SWITCH_WORDS =
            ImmutableMap.of("1", "true", "t", "true", "0", "false", "f", "false");

    private static final ImmutableMap<String, String> DOWNSTREAM_VARIABLES =
            ImmutableMap.of("host", "MYSQL_HOST", "port", "MYSQL_PORT", "user", "MYSQL_USER", "password", "MYSQL_PSWD");

    private Overrides() {}

    static JsonNode parse(Findings findings) {
        JsonNode tree =
                findings.file().equals(NO_FILE) ? JsonNodeFactory.instance.objectNode() : TomlParser.parse(findings);
        for (OldFlag flag : OldFlag.ALL) {
            findings.variable(flag.variable()).ifPresent(value -> apply(findings, tree, flag, value));
        }
        // A file with [source] was never the Go drainer's, and must not be redirected by a variable meant for a client.
        if (!tree.has("source")
                && Set.of("mysql", "tidb").contains(tree.at("/syncer/db-type").asText("mysql"))) {
            fillDownstream(findings, tree);
        }
        return tree;
    }

    private static void apply(Findings findings, JsonNode tree, OldFlag flag, String value) {
        if (flag.key() != null) {
            put(tree, flag.key(), flag.isSwitch() ? SWITCH_WORDS.getOrDefault(Ascii.toLowerCase(value), value) : value);
            findings.comesFrom(flag.key(), flag.toString());
        } else if (!value.isEmpty()) {
            // Deployment scripts pass these flags empty, which needs no notice.
            findings.notice(flag.toString(), "is ignored, because " + flag.whyIgnored());
        }
    }

    private static void fillDownstream(Findings findings, JsonNode tree) {
        DOWNSTREAM_VARIABLES.forEach((name, variable) -> {
            String key = "syncer.to." + name;
            String written = tree.at("/syncer/to/" + name).toString();
            if (!(written.isEmpty() || written.equals("\"\"") || (name.equals("port") && written.equals("0")))) {
                return;
            }
            Optional<String> value = findings.variable(variable).filter(text -> !text.isEmpty());
            if (value.isPresent()) {
                put(tree, key, value.get());
                findings.comesFrom(key, variable);
            } else if (name.equals("host")) {
                put(tree, key, "localhost");
                findings.notice(key, "is not set, so the downstream is localhost");
            } else if (name.equals("port")) {
                put(tree, key, "3306");
            }
        });
    }

    /** Leaves alone a value that stands where a table belongs, which its reader will report. */
    private static void put(JsonNode tree, String key, String value) {
        int dot = key.indexOf('.');
        if (!(tree instanceof ObjectNode table)) {
            return;
        }
        if (dot < 0) {
            table.put(key, value);
        } else {
            String name = key.substring(0, dot);
            put(table.has(name) ? table.get(name) : table.putObject(name), key.substring(dot + 1), value);
        }
    }
}
