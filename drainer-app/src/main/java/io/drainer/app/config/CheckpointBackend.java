package io.drainer.app.config;

import io.drainer.app.toml.ConfigurationException;
import io.drainer.app.toml.Findings;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointStoreFactory;
import io.drainer.checkpoint.StoreContext;
import io.drainer.mysql.checks.server.StoreCheck;
import io.drainer.spi.check.Check;
import io.drainer.tidb.adopt.GoDrainerSettings;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The backend that {@code [syncer.to.checkpoint]} names, with its settings.
 *
 * @param standard opens the store that a node has with no checkpoint settings, unless that is this one
 * @param goDrainer where the Go drainer would have kept its checkpoint, given the same file
 */
public record CheckpointBackend(
        CheckpointStoreFactory factory,
        StoreContext context,
        Optional<Supplier<CheckpointStore>> standard,
        GoDrainerSettings goDrainer,
        Findings findings) {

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
            throw refusal("refuses its settings: " + e.getMessage(), "correct them under [syncer.to.checkpoint]");
        } catch (LinkageError e) {
            throw refusal(
                    "cannot be loaded: " + e,
                    "put the libraries that it needs into plugin-dir, or rebuild it for this release");
        }
    }

    /** For a MySQL store. The downstream's own checks cover one that has the downstream's server and account. */
    public Optional<Check> check() {
        boolean apart = type().equals("mysql") && !goDrainer.checkpointServer().equals(goDrainer.downstream());
        return apart ? goDrainer.checkpointServer().map(StoreCheck::new) : Optional.empty();
    }

    private ConfigurationException refusal(String fault, String remedy) {
        return findings.refusal("syncer.to.checkpoint", "the %s backend %s".formatted(type(), fault), remedy);
    }
}
