package io.drainer.app.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import com.google.common.io.MoreFiles;
import io.drainer.app.toml.Section;
import io.drainer.checkpoint.CheckpointStoreFactory;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** Finds the checkpoint backends in our own jar and in those of {@code plugin-dir}. */
final class Plugins {
    private static final String KEY = "plugin-dir";
    private static final Path DEFAULT_DIRECTORY = Path.of("plugins");
    private static final String SERVICE_FILE = "META-INF/services/" + CheckpointStoreFactory.class.getName();

    private final Section root;

    /** For each factory class that a plugin declares, its jar. */
    private final Map<String, Path> origins = new HashMap<>();

    private Plugins(Section root) {
        this.root = root;
    }

    /** The backends by lower-case name, in its order. */
    static Map<String, CheckpointStoreFactory> backends(Section root) {
        Plugins plugins = new Plugins(root);
        return plugins.load(plugins.classLoader(plugins.jars()));
    }

    private List<Path> jars() {
        Path directory = root.file(KEY).orElse(DEFAULT_DIRECTORY);
        if (!Files.isDirectory(directory)) {
            // Writing the default out must not change its meaning.
            if (!directory.toAbsolutePath().normalize().equals(DEFAULT_DIRECTORY.toAbsolutePath())) {
                root.problem(KEY, directory + " is not a folder", "create it, or remove this key");
            }
            return List.of();
        }
        try {
            return MoreFiles.listFiles(directory).stream()
                    .filter(file -> file.getFileName().toString().matches("(?i)[^.].*\\.jar"))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            root.problem(KEY, directory + " cannot be listed", "let this user read it");
            return List.of();
        }
    }

    /** One loader for all jars, so that a backend's libraries can lie beside it. It lives as long as the process. */
    private ClassLoader classLoader(List<Path> jars) {
        List<URL> urls = new ArrayList<>();
        for (Path jar : jars) {
            // A class loader passes over a damaged jar, and over the second version of a class, without a word.
            try {
                for (String factory : declaredFactories(jar)) {
                    Path other = origins.putIfAbsent(factory, jar);
                    if (other != null) {
                        root.problem(KEY, "%s and %s both hold %s".formatted(other, jar, factory), "remove one");
                    }
                }
                urls.add(jar.toUri().toURL());
            } catch (IOException | SecurityException e) {
                root.problem(
                        KEY, "%s is not a readable jar: %s".formatted(jar, e.getMessage()), "replace or remove it");
            }
        }
        ClassLoader own = Plugins.class.getClassLoader();
        return urls.isEmpty() ? own : new URLClassLoader("plugins", urls.toArray(URL[]::new), own);
    }

    private static List<String> declaredFactories(Path jar) throws IOException {
        try (JarFile file = new JarFile(jar.toFile())) {
            JarEntry entry = file.getJarEntry(SERVICE_FILE);
            if (entry == null) {
                return List.of();
            }
            return new String(file.getInputStream(entry).readAllBytes(), UTF_8)
                    .lines()
                    .map(line -> line.replaceFirst("#.*", "").strip())
                    .filter(name -> !name.isEmpty())
                    .distinct()
                    .toList();
        }
    }

    private Map<String, CheckpointStoreFactory> load(ClassLoader loader) {
        Map<String, CheckpointStoreFactory> backends = new TreeMap<>();
        try {
            for (CheckpointStoreFactory factory : ServiceLoader.load(CheckpointStoreFactory.class, loader)) {
                CheckpointStoreFactory other = backends.putIfAbsent(Ascii.toLowerCase(factory.name()), factory);
                if (other != null) {
                    root.problem(
                            KEY,
                            "%s and %s both have a backend named \"%s\""
                                    .formatted(origin(other), origin(factory), factory.name()),
                            "remove one, or rename its backend");
                }
            }
        } catch (ServiceConfigurationError | LinkageError | RuntimeException e) {
            String cause = e.getCause() == null ? "" : " (" + Throwables.getRootCause(e) + ")";
            root.problem(
                    KEY,
                    "a backend in %s cannot be loaded: %s%s".formatted(suspects(e), e, cause),
                    "put the libraries that it needs beside it, rebuild it for this release and Java, or remove it");
        }
        return backends;
    }

    private String origin(CheckpointStoreFactory factory) {
        return Objects.toString(origins.get(factory.getClass().getName()), "drainer.jar");
    }

    /** The jar whose factory the failure names, or else all that declare one. */
    private Set<Path> suspects(Throwable failure) {
        String trace = Throwables.getStackTraceAsString(failure).replace('/', '.');
        Map<String, Path> named = Maps.filterKeys(origins, trace::contains);
        return new TreeSet<>(named.isEmpty() ? origins.values() : named.values());
    }
}
