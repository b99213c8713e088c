package io.drainer.app.toml;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import io.drainer.model.disk.TextFiles;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns a file into a tree. No error quotes the file, because the faulty line may hold a password. */
public final class TomlParser {
    private static final String WRONG_FILE = "give the path of a drainer.toml with --config";

    /** MySQL prints a GTID set with a line break after each comma, which TOML allows only between triple quotes. */
    private static final Pattern PASTED_GTID_SET =
            Pattern.compile("(?m)^([ \\t]*+start[ \\t]*+=[ \\t]*+)([\"'])([\\w\\s:,-]++)\\2");

    /** The parser's words, up to the point where it may start to quote. */
    private static final Pattern REASON = Pattern.compile("[A-Za-z -]*");

    private TomlParser() {}

    public static JsonNode parse(Findings findings) {
        String text = PASTED_GTID_SET.matcher(read(findings)).replaceFirst("$1'''$3'''");
        try {
            return new TomlMapper().readTree(text);
        } catch (JsonProcessingException e) {
            throw syntaxError(findings, text, e);
        }
    }

    /** Bytes that are not UTF-8 become U+FFFD. That is harmless in a comment, and {@link Section} refuses it in a value. */
    private static String read(Findings findings) {
        String text =
                TextFiles.read(findings.file(), WRONG_FILE, (fault, remedy) -> findings.refusal("", fault, remedy));
        if (text.indexOf('\0') >= 0) {
            throw findings.refusal("", "is not UTF-8 text", "save it as UTF-8");
        }
        // A file that was converted twice has a second byte order mark, or two carriage returns in each line.
        return text.replaceFirst("^\\x{FEFF}+", "").replaceAll("\r+\n|\r", "\n");
    }

    private static ConfigurationException syntaxError(Findings findings, String text, JsonProcessingException failure) {
        Matcher words = REASON.matcher(Strings.nullToEmpty(failure.getOriginalMessage()));
        String reason = words.lookingAt() ? Ascii.toLowerCase(words.group().strip()) : "";
        String fault = "is not valid TOML (" + reason + ")";
        JsonLocation location = failure.getLocation();
        if (location == null || location.getLineNr() < 1) {
            return findings.refusal("", fault, WRONG_FILE);
        }
        List<String> lines = text.lines().limit(location.getLineNr()).toList();
        int number = reason.equals("duplicate key") ? lineOfDuplicate(lines) : lines.size();
        return findings.refusal("line " + number, fault, remedy(reason, lines.get(number - 1)));
    }

    /** The parser notices a duplicate only at the next token, which may be on a later line. */
    private static int lineOfDuplicate(List<String> lines) {
        int number = lines.size();
        try {
            new TomlMapper().readTree(String.join("\n", lines.subList(0, number - 1)));
        } catch (JsonProcessingException alreadyBefore) {
            do {
                number--;
            } while (number > 1 && lines.get(number - 1).matches("\\s*(#.*)?"));
        }
        return number;
    }

    private static String remedy(String reason, String line) {
        if (reason.contains("duplicate") || reason.contains("redefined")) {
            return "give each key and each [table] once";
        }
        if (line.matches("(?s).*[\\x{2018}-\\x{201F}\\x{A0}\\x{200B}].*")) {
            return "replace curly quotes and no-break spaces with plain ones";
        }
        if (line.startsWith("```")) {
            return "remove the lines that start with ```, which were copied with the text";
        }
        if (line.contains("\\")) {
            return "put a value that has backslashes between single quotes";
        }
        return "write each setting as key = \"value\" on a line of its own, with text between quotes";
    }
}
