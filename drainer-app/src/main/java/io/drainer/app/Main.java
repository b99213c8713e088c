package io.drainer.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.app.config.Configuration;
import io.drainer.app.toml.ConfigurationException;
import io.drainer.app.toml.Parsers;
import io.drainer.checkpoint.Position;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.Faults;
import io.drainer.mysql.server.WarmUp;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The entry point. Results go to stdout, and logs and errors to stderr. */
@Command(
        name = "drainer",
        description = "Keeps a downstream MySQL or TiDB equal to an upstream, exactly once.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Main.Version.class,
        usageHelpWidth = 100,
        footer = {
            "",
            "Every command also takes --node-id ID, --data-dir DIR and the other flags of TiDB Binlog's drainer,",
            "which override the file. With flags and no command, it runs. See docs/migrating.md."
        },
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:done; a plain run also after SIGTERM",
            "1:replication stopped, a server stayed down, or verify found a difference",
            "2:bad flags or configuration",
            "3:refused at the start, with no data or position changed",
            "143:interrupted by SIGTERM before the goal (130 for SIGINT)"
        })
public final class Main {
    /** In the order of the help. */
    private static final List<Class<?>> COMMANDS = List.of(
            RunCommand.class,
            CheckCommand.class,
            StatusCommand.class,
            RecoverCommand.class,
            SkipCommand.class,
            RecopyCommand.class,
            CheckpointCommand.class,
            VerifyCommand.class,
            CutoverSqlCommand.class,
            DumpCommand.class);

    private static final Function<String, Duration> SECONDS =
            Parsers.between(0, Integer.MAX_VALUE).andThen(Duration::ofSeconds);

    @Option(
            names = "--config",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "The configuration file. Default: drainer.toml.")
    private Path file = Path.of("drainer.toml");

    private Map<String, String> environment = Map.of();

    private volatile UnaryOperator<String> mask = UnaryOperator.identity();

    public static void main(String[] arguments) {
        WarmUp.start();
        Main main = new Main();
        CommandLine commandLine = withCommands(new CommandLine(main), arguments)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Position.class, converter(Position::parse))
                .registerConverter(Duration.class, converter(SECONDS))
                .setOut(new PrintWriter(System.out, true, UTF_8))
                .setErr(new PrintWriter(System.err, true, UTF_8))
                .setExecutionExceptionHandler((failure, command, parsed) -> main.report(failure, command));

        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> main.report(failure, commandLine));
        Termination.exit(main.execute(commandLine, List.of(arguments)));
    }

    /** Picocli is slow to build a command, so one that the first word names is built alone. */
    private static CommandLine withCommands(CommandLine root, String[] arguments) {
        List<Class<?>> named = COMMANDS.stream()
                .filter(command -> arguments.length > 0
                        && requireNonNull(command.getAnnotation(Command.class))
                                .name()
                                .equals(arguments[0]))
                .toList();
        (named.isEmpty() ? COMMANDS : named).forEach(root::addSubcommand);
        return root;
    }

    private int execute(CommandLine commandLine, List<String> arguments) {
        Invocation invocation;
        try {
            invocation = Invocation.of(
                    arguments, System.getenv(), commandLine.getSubcommands().keySet());
        } catch (IllegalArgumentException e) {
            commandLine.getErr().println(e.getMessage());
            return ExitStatus.BAD_USAGE;
        }
        environment = invocation.environment();
        try {
            return commandLine.execute(invocation.arguments().toArray(String[]::new));
        } catch (Error e) {
            // Picocli's handler gets none, not even that for want of memory.
            ParseResult parsed = commandLine.getParseResult();
            return report(
                    e, parsed == null ? commandLine : requireNonNull(Iterables.getLast(parsed.asCommandLineList())));
        }
    }

    private static <T> CommandLine.ITypeConverter<T> converter(Function<String, T> parser) {
        return text -> {
            try {
                return parser.apply(text);
            } catch (IllegalArgumentException e) {
                throw new CommandLine.TypeConversionException(e.getMessage());
            }
        };
    }

    /** Reads the configuration and builds the node that it describes. */
    Wiring wire(boolean withUpstream) {
        Configuration configuration = withUpstream
                ? Configuration.read(file, environment)
                : Configuration.readWithoutUpstream(file, environment);
        mask = configuration.findings().secrets()::mask;
        Logging.apply(configuration.logLevel(), configuration.logFile().orElse(null), mask);
        return new Wiring(configuration);
    }

    @CanIgnoreReturnValue
    private int report(Throwable failure, CommandLine command) {
        PrintWriter err = command.getErr();
        if (failure instanceof ConfigurationException) {
            err.println(failure.getMessage());
            return ExitStatus.BAD_USAGE;
        }
        DrainerException reason = Faults.explain(failure);
        err.println(mask.apply(String.valueOf(reason.getMessage())));
        return Faults.isRefusal(reason)
                ? ExitStatus.REFUSED
                : command.getCommandSpec().exitCodeOnExecutionException();
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "drainer "
                        + requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(not from the jar)")
            };
        }
    }
}
