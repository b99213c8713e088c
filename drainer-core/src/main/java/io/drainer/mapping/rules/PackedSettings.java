package io.drainer.mapping.rules;

import io.drainer.mapping.rules.FilterSettings.EventRule;
import io.drainer.mapping.rules.FilterSettings.MigrateRule;
import io.drainer.mapping.rules.FilterSettings.TablePattern;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * The rules that decide where rows go, as text for a checkpoint. Every commit writes it, so it is compressed, and it is
 * empty without migrate rules: each claimed table then simply holds the upstream's table of its name.
 */
public final class PackedSettings {
    private interface Writer<T> {
        void write(DataOutputStream out, T value) throws IOException;
    }

    private interface Reader<T> {
        T read(DataInputStream in) throws IOException;
    }

    private static final TablePattern SAME_NAMES = new TablePattern("", "");

    private PackedSettings() {}

    public static String pack(FilterSettings settings) {
        if (settings.migrateRules().isEmpty()) {
            return "";
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(new DeflaterOutputStream(bytes))) {
            writeList(out, settings.doDatabases(), DataOutputStream::writeUTF);
            writeList(out, settings.doTables(), PackedSettings::writePattern);
            writeList(out, settings.ignoreSchemas(), DataOutputStream::writeUTF);
            writeList(out, settings.ignoreTables(), PackedSettings::writePattern);
            writeList(out, settings.migrateRules(), PackedSettings::writeRule);
            out.writeBoolean(settings.caseSensitive());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }

    /** Without {@code ignore-sql} and {@code sync-ddl}. Throws an {@link IllegalArgumentException} if it is damaged. */
    public static FilterSettings unpack(String text) {
        if (text.isEmpty()) {
            return FilterSettings.EVERYTHING;
        }
        byte[] bytes = Base64.getDecoder().decode(text);
        try (DataInputStream in = new DataInputStream(new InflaterInputStream(new ByteArrayInputStream(bytes)))) {
            return new FilterSettings(
                    readList(in, each -> each.readUTF()),
                    readList(in, PackedSettings::readPattern),
                    readList(in, each -> each.readUTF()),
                    readList(in, PackedSettings::readPattern),
                    readList(in, PackedSettings::readRule),
                    in.readBoolean(),
                    true);
        } catch (IOException e) {
            throw new IllegalArgumentException("the stored rules cannot be read", e);
        }
    }

    private static void writeRule(DataOutputStream out, MigrateRule rule) throws IOException {
        writePattern(out, rule.source());
        out.writeBoolean(rule.target() != null);
        writePattern(out, rule.target() == null ? SAME_NAMES : rule.target());
        writeList(
                out,
                rule.eventRules().stream()
                        .flatMap(each -> each.ignoreEvents().stream())
                        .toList(),
                DataOutputStream::writeUTF);
    }

    private static MigrateRule readRule(DataInputStream in) throws IOException {
        TablePattern source = readPattern(in);
        boolean routes = in.readBoolean();
        TablePattern target = readPattern(in);
        List<String> ignored = readList(in, each -> each.readUTF());
        return new MigrateRule(source, routes ? target : null, List.of(new EventRule(ignored, List.of())));
    }

    private static void writePattern(DataOutputStream out, TablePattern pattern) throws IOException {
        out.writeUTF(pattern.schema());
        out.writeUTF(pattern.table());
    }

    private static TablePattern readPattern(DataInputStream in) throws IOException {
        return new TablePattern(in.readUTF(), in.readUTF());
    }

    private static <T> void writeList(DataOutputStream out, List<T> values, Writer<T> writer) throws IOException {
        out.writeInt(values.size());
        for (T value : values) {
            writer.write(out, value);
        }
    }

    private static <T> List<T> readList(DataInputStream in, Reader<T> reader) throws IOException {
        List<T> values = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            values.add(reader.read(in));
        }
        return values;
    }
}
