package io.drainer.app.product;

import static com.google.common.base.Preconditions.checkArgument;

import io.drainer.app.toml.Parsers;
import io.drainer.app.toml.Secrets;
import io.drainer.app.toml.Section;
import io.drainer.kafka.KafkaSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Reads the keys that name a Kafka cluster and a topic, which are the same for both sides. */
final class KafkaKeys {
    private static final Pattern SECRET_PROPERTY = Pattern.compile(".*(password|secret|jaas\\.config|\\.key)");
    private static final Pattern SECRET_IN_JAAS = Pattern.compile("(?i)(?:password|secret)\\s*=\\s*[\"']?([^\"';]+)");

    private KafkaKeys() {}

    /** The default addresses have commas between them. */
    static KafkaSettings cluster(Section table, String defaultAddresses, String defaultClientId) {
        List<String> addresses = table.isSet("kafka-addrs")
                ? table.commaSeparated("kafka-addrs")
                : Section.COMMAS.splitToList(defaultAddresses);
        for (String address : addresses) {
            table.attempt(
                    "kafka-addrs", () -> Parsers.address(address), "write the brokers as \"host:port,host:port\"");
        }
        // With a mere notice, a connection that the user believes to be verified would not be.
        table.refuse(
                "security",
                "is for a SQL server",
                "set security.protocol and the ssl.* properties under [%s.kafka-properties]".formatted(table.path()));
        Map<String, String> properties = new HashMap<>();
        properties.put(
                "client.id",
                table.text("kafka-client-id").filter(id -> !id.isEmpty()).orElse(defaultClientId));
        addProperties(table.table("kafka-properties"), "", properties);
        return new KafkaSettings(addresses, properties);
    }

    /** A name with dots is a path of tables to TOML, unless it is quoted. Both are taken. */
    private static void addProperties(Section table, String prefix, Map<String, String> properties) {
        for (String key : table.keys()) {
            String name = prefix + key;
            if (table.isTable(key)) {
                addProperties(table.table(key), name + ".", properties);
            } else if (table.has(key) && KafkaSettings.RESERVED.contains(name)) {
                table.problem(key, "is set by Drainer", "remove it");
            } else if (SECRET_PROPERTY.matcher(name).matches()) {
                String value = table.secret(key).orElse("");
                properties.put(name, value);
                Secrets secrets = table.findings().secrets();
                SECRET_IN_JAAS.matcher(value).results().forEach(inner -> secrets.hide(inner.group(1)));
            } else {
                properties.put(name, String.join(",", table.scalars(key)));
            }
        }
    }

    static Optional<String> topic(Section table) {
        Function<String, String> checked = name -> {
            checkArgument(name.matches("[A-Za-z0-9._-]{1,249}") && !name.matches("\\.\\.?"), "is not a topic's name");
            return name;
        };
        return table.parseIfSet("topic-name", checked, "use up to 249 letters, digits, dots, dashes and underscores");
    }
}
