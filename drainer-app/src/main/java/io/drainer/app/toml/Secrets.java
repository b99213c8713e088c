package io.drainer.app.toml;

import com.google.common.base.Ascii;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * The secret values of a configuration. Our own messages never hold one; this is the last defence, against those of
 * drivers, servers and plugins.
 */
public final class Secrets {
    private static final String MASK = "***";
    private static final int MIN_DISTINCT_LENGTH = 6;

    /** Popular passwords that messages also use as words. */
    private static final Set<String> COMMON_WORDS = Set.of(
            "binlog",
            "checkpoint",
            "database",
            "default",
            "downstream",
            "drainer",
            "localhost",
            "master",
            "password",
            "primary",
            "replica",
            "replication",
            "server",
            "source",
            "target",
            "upstream");

    // Longest first, or masking one that is part of another would leave the rest of that one to read.
    private final Set<String> secrets =
            new TreeSet<>(Comparator.comparingInt(String::length).reversed().thenComparing(Comparator.naturalOrder()));
    private final Set<String> names = new HashSet<>();

    /** Secrets are added while the configuration is read, before any other thread masks. */
    public void hide(String secret) {
        if (!secret.isBlank()) {
            secrets.add(secret);
        }
    }

    /** Notes a value that messages must be able to show, such as a user or a host, even if a password is the same. */
    public void show(String name) {
        names.add(name);
    }

    private String expression(String secret) {
        String literal = Pattern.quote(secret);
        if (secret.length() < MIN_DISTINCT_LENGTH
                || COMMON_WORDS.contains(Ascii.toLowerCase(secret))
                || names.stream().anyMatch(name -> name.contains(secret))) {
            // Masking "root" everywhere would spoil the message and give the password away. So only where it is one.
            return "(?<=(?i:password|pwd|secret|token) ?= ?['\"]?)%1$s(?!\\w)|(?<=\\w:)%1$s(?=@)".formatted(literal);
        }
        // Digits may also be part of a longer number, such as a position.
        return secret.matches("[0-9]+") ? "(?<![0-9])" + literal + "(?![0-9])" : literal;
    }

    /** The text with asterisks in place of each secret. */
    public String mask(String text) {
        String masked = text;
        for (String secret : secrets) {
            masked = masked.contains(secret) ? masked.replaceAll(expression(secret), MASK) : masked;
        }
        return masked;
    }
}
