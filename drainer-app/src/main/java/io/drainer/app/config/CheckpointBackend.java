package io.drainer.app.config;

import io.drainer.app.toml.ConfigurationException;
import io.drainer.app.toml.Secrets;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointStoreFactory;
import io.drainer.checkpoint.StoreContext;
import io.drainer.mysql.checks.server.StoreCheck;
import io.drainer.spi.check.Check;
import io.drainer.tidb.adopt.GoDrainerSettings;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The backend that {@code [syncer.to.checkpoint]} names, with its settings.
 *
 * @param standard the backend that a node has with no checkpoint settings, unless that is this one
 * @param goDrainer where the Go drainer would have kept its checkpoint, given the same file
 */
public record CheckpointBackend(
        Path file,
        CheckpointStoreFactory factory,
        StoreContext context,
        Secrets secrets,
        Optional<CheckpointBackend> standard,
        GoDrainerSettings goDrainer) {

    /** The backend's own name, never an alias. */
    public String type() {
        return factory.name();
    }

    /**
     * Opens the store without contacting it. The caller closes it.
     *
     * @throws ConfigurationException if the backend refuses a setting, or lacks a class
     */
    public CheckpointStore open() {
        try {
            return factory.open(context);
        } catch (IllegalArgumentException e) {
            throw failure("refuses its settings: " + e.getMessage(), "correct them under [syncer.to.checkpoint]");
        } catch (LinkageError e) {
            throw failure(
                    "cannot be loaded: " + e,
                    "put the libraries that it needs into plugin-dir, or rebuild it for this release");
        }
    }

    /** For a MySQL store. The downstream's own checks cover one that has the downstream's server and account. */
    public Optional<Check> check() {
        return goDrainer
                .checkpointServer()
                .filter(server ->
                        type().equals("mysql") && !goDrainer.downstream().equals(Optional.of(server)))
                .map(StoreCheck::new);
    }

    private ConfigurationException failure(String fault, String remedy) {
        return new ConfigurationException(
                file, "syncer.to.checkpoint", "the %s backend %s".formatted(type(), secrets.mask(fault)), remedy);
    }

    @Override
    public String toString() {
        return type();
    }
}
