package io.drainer.app.toml;

/** The configuration cannot be used. The message has a line for each problem, and is fit to print as it stands. */
public final class ConfigurationException extends RuntimeException {
    ConfigurationException(String message) {
        super(message);
    }
}
