package io.drainer.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.FileAppender;
import ch.qos.logback.core.LayoutBase;
import ch.qos.logback.core.OutputStreamAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import com.google.common.base.Strings;
import io.drainer.model.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sets Logback up in code, which starts faster than XML does and lets every line pass through the mask for secrets. */
public final class Logging extends ContextAwareBase implements Configurator {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSS'Z'").withZone(ZoneOffset.UTC);

    @Override
    public ExecutionStatus configure(LoggerContext context) {
        install(context, Level.INFO, null, UnaryOperator.identity());
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    static void apply(org.slf4j.event.Level level, @Nullable Path file, UnaryOperator<String> mask) {
        install((LoggerContext) LoggerFactory.getILoggerFactory(), Level.convertAnSLF4JLevel(level), file, mask);
    }

    private static void install(LoggerContext context, Level level, @Nullable Path file, UnaryOperator<String> mask) {
        ch.qos.logback.classic.Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
        root.detachAndStopAllAppenders();
        // Libraries report what we retry and explain ourselves.
        root.setLevel(Level.ERROR);
        context.getLogger("io.drainer").setLevel(level);

        OutputStreamAppender<ILoggingEvent> appender = start(context, file, mask);
        root.addAppender(appender.isStarted() ? appender : start(context, null, mask));
        if (!appender.isStarted()) {
            context.getLogger(Logging.class)
                    .warn("The log-file {} cannot be written, so the log goes to stderr.", file);
        }
    }

    private static OutputStreamAppender<ILoggingEvent> start(
            LoggerContext context, @Nullable Path file, UnaryOperator<String> mask) {
        LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
        encoder.setCharset(UTF_8);
        encoder.setLayout(new LayoutBase<>() {
            @Override
            public String doLayout(ILoggingEvent event) {
                String trace =
                        event.getThrowableProxy() == null ? "" : ThrowableProxyUtil.asString(event.getThrowableProxy());
                return TIME.format(event.getInstant()) + " "
                        + Strings.padEnd(event.getLevel().toString(), 6, ' ')
                        + mask.apply(event.getFormattedMessage() + "\n" + trace);
            }
        });
        OutputStreamAppender<ILoggingEvent> appender;
        if (file == null) {
            ConsoleAppender<ILoggingEvent> console = new ConsoleAppender<>();
            console.setTarget("System.err");
            appender = console;
        } else {
            makePrivate(file);
            FileAppender<ILoggingEvent> toFile = new FileAppender<>();
            toFile.setFile(file.toString());
            appender = toFile;
        }
        appender.setName("log");
        appender.setContext(context);
        appender.setEncoder(encoder);
        appender.start();
        return appender;
    }

    /** Messages quote rows. A log that is no ordinary file, such as /dev/stderr, is not ours to change. */
    private static void makePrivate(Path file) {
        try {
            if (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
                PrivateFiles.restrict(file);
            } else if (Files.notExists(file)) {
                Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
                PrivateFiles.open(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)
                        .close();
            }
        } catch (IOException e) {
            // The appender meets the same failure, and the log then goes to stderr.
        }
    }
}
