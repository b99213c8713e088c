package io.drainer.app.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.app.toml.ConfigurationException;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointStoreFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckpointBackendTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "schema = 'old'|true",
                "host = 'DOWN.invalid'|true",
                "host = 'down.invalid', user = 'other'|false",
                "host = 'down.invalid', port = 3307|false",
                "type = 'file'|false"
            })
    void joinsTransactionsOnlyInTheDownstream(String settings, boolean joins) throws IOException {
        try (CheckpointStore store = backend(settings).open()) {
            assertThat(store.joinsTransactions()).isEqualTo(joins);
        }
    }

    @Test
    void opensAPluginAndMasksWhatItRefuses() throws IOException {
        plugin("Vault", "vault");
        try (CheckpointStore store =
                backend("type = 'vault', auth.token = 'right'").open()) {
            assertThat(store.location()).contains("checkpoints");
        }
        assertThatThrownBy(
                        () -> backend("type = 'vault', auth.token = 'hunter2!'").open())
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("bad settings {auth.token=***}");
        assertThatThrownBy(() -> backend("type = 'vault', auth.tokn = 'x'")).hasMessageContaining("write token");
        assertThatThrownBy(() -> backend("type = 'etcd'")).hasMessageContaining("one of: file, mysql, vault");
    }

    @Test
    void namesJarsThatCannotBeUsed() throws IOException {
        Files.copy(plugin("Twin", "file"), folder.resolve("copy.jar"));
        Files.writeString(folder.resolve("damaged.jar"), "not a jar");
        jar("Zombie", new byte[] {1, 2, 3});
        assertThatThrownBy(() -> backend(""))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll(
                        "both hold Twin",
                        "both have a backend named \"file\"",
                        "damaged.jar is not a readable jar",
                        "Zombie.jar] cannot be loaded");
    }

    private CheckpointBackend backend(String settings) throws IOException {
        String text = "plugin-dir = '%1$s'\ndata-dir = '%1$s'\n%2$scheckpoint = {%3$s}\n"
                .formatted(folder, ConfigurationTest.MINIMAL, settings);
        return Configuration.read(Files.writeString(folder.resolve("drainer.toml"), text), Map.of())
                .checkpoint();
    }

    private Path plugin(String className, String backendName) throws IOException {
        Path source = Files.writeString(folder.resolve(className + ".java"), """
                import io.drainer.checkpoint.*;
                import java.util.Set;

                public class %s implements CheckpointStoreFactory {
                    public String name() { return "%s"; }
                    public Set<String> keys() { return Set.of("auth.token"); }
                    public Set<String> secretKeys() { return keys(); }
                    public CheckpointStore open(StoreContext context) {
                        if (!context.settings().get("auth.token").equals("right")) {
                            throw new IllegalArgumentException("bad settings " + context.settings());
                        }
                        return new io.drainer.checkpoint.file.FileCheckpointStoreFactory().open(context);
                    }
                }
                """.formatted(className, backendName));
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", source.toString()))
                .isZero();
        return jar(className, Files.readAllBytes(folder.resolve(className + ".class")));
    }

    @CanIgnoreReturnValue
    private Path jar(String className, byte[] code) throws IOException {
        Path jar = folder.resolve(className + ".jar");
        try (JarOutputStream output = new JarOutputStream(Files.newOutputStream(jar))) {
            output.putNextEntry(new JarEntry(className + ".class"));
            output.write(code);
            output.putNextEntry(new JarEntry("META-INF/services/" + CheckpointStoreFactory.class.getName()));
            output.write(className.getBytes(UTF_8));
        }
        return jar;
    }
}
