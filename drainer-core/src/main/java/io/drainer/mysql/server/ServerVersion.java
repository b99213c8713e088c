package io.drainer.mysql.server;

import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a server answers to {@code SELECT VERSION()}. */
public record ServerVersion(String text) {
    private static final Pattern NUMBERS = Pattern.compile("([0-9]{1,4})\\.([0-9]{1,4})");

    public boolean isAtLeast(int major, int minor) {
        Matcher numbers = NUMBERS.matcher(text);
        if (!numbers.lookingAt()) {
            return false;
        }
        int ownMajor = Integer.parseInt(numbers.group(1));
        return ownMajor > major || (ownMajor == major && Integer.parseInt(numbers.group(2)) >= minor);
    }

    public boolean isMariaDb() {
        return text.contains("MariaDB");
    }

    public boolean isTidb() {
        return text.contains("TiDB");
    }

    /** The statement that gives the end of the binlog, and its filters. */
    public String binlogStatusQuery() {
        return isAtLeast(8, 2) ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS";
    }

    /** Why this server cannot be an upstream, if it cannot. */
    public Optional<DrainerException> objection(String server) {
        if (isMariaDb()) {
            return unsupported(server, "MariaDB", "use MySQL 8.0 or later; MariaDB's binlog has another format");
        }
        if (isTidb()) {
            return unsupported(server, "TiDB", "remove [source] and set pd-urls to read a TiDB cluster");
        }
        return isAtLeast(8, 0)
                ? Optional.empty()
                : unsupported(server, "a MySQL older than 8.0", "upgrade it to MySQL 8.0 or later");
    }

    public void requireSupported(String server) {
        objection(server).ifPresent(fault -> {
            throw fault;
        });
    }

    private Optional<DrainerException> unsupported(String server, String product, String remedy) {
        return Optional.of(new DrainerException(
                ErrorCode.CHECK_FAILED,
                "%s is %s (version %s), which a source of type mysql cannot read".formatted(server, product, text),
                remedy));
    }
}
