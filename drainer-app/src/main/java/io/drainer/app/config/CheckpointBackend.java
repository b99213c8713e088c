package io.drainer.app.config;

import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointStoreFactory;
import io.drainer.checkpoint.StoreContext;
import io.drainer.tidb.adopt.GoDrainerSettings;
import java.nio.file.Path;
import java.util.Optional;

/** The backend that {@code [syncer.to.checkpoint]} names, with its settings. */
public final class CheckpointBackend {
    private final Path file;
    private final CheckpointStoreFactory factory;
    private final StoreContext context;
    private final Secrets secrets;
    private final Optional<CheckpointBackend> standard;
    private final GoDrainerSettings goDrainer;

    CheckpointBackend(
            Path file,
            CheckpointStoreFactory factory,
            StoreContext context,
            Secrets secrets,
            Optional<CheckpointBackend> standard,
            GoDrainerSettings goDrainer) {
        this.goDrainer = goDrainer;
        this.standard = standard;
        this.file = file;
        this.factory = factory;
        this.context = context;
        this.secrets = secrets;
    }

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

    /** The store that a node has with no checkpoint settings, unless that is this one. The caller closes it. */
    public Optional<CheckpointStore> openDefaultIfAnother() {
        return standard.map(CheckpointBackend::open);
    }

    /** Where the Go drainer would have kept its checkpoint, given the same file. */
    public GoDrainerSettings goDrainer() {
        return goDrainer;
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
