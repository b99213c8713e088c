package io.drainer.mysql.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.TableName;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * SQL under construction, as the bytes that go to the server. Bytes and not characters, because values are in any
 * character set or in none. Escapes assume that {@code NO_BACKSLASH_ESCAPES} is off and that the connection's character
 * set is utf8mb4.
 */
public final class SqlText {
    private byte[] buffer;
    private int length;

    public SqlText() {
        this(256);
    }

    private SqlText(int capacity) {
        buffer = new byte[capacity];
    }

    public static SqlText of(String sql) {
        return new SqlText().append(sql);
    }

    /** Copies each part once, with an ASCII character between them. */
    public static SqlText join(char separator, List<SqlText> parts) {
        SqlText text =
                new SqlText(parts.stream().mapToInt(part -> part.length + 1).sum());
        for (int index = 0; index < parts.size(); index++) {
            (index == 0 ? text : text.append(separator)).append(parts.get(index));
        }
        return text;
    }

    /** Puts a string in place of each of the first question marks, even of one that stands within a quoted name. */
    public static SqlText bind(String template, Object... values) {
        List<String> parts = Splitter.on('?').limit(values.length + 1).splitToList(template);
        SqlText text = of(parts.get(0));
        for (int index = 0; index < values.length; index++) {
            text.appendQuoted(values[index].toString().getBytes(UTF_8)).append(parts.get(index + 1));
        }
        return text;
    }

    /** So many question marks in parentheses, to follow IN. */
    public static String placeholders(int count) {
        return "(" + "?, ".repeat(count - 1) + "?)";
    }

    /** A name between backticks. */
    public static String quote(String identifier) {
        return "`" + identifier.replace("`", "``") + "`";
    }

    public static String quote(TableName table) {
        return quote(table.schema()) + "." + quote(table.table());
    }

    /** An account as the server shows it, such as {@code app@%}. A user's name may hold an at sign, and a host's may not. */
    public static String quoteAccount(String account) {
        int at = account.lastIndexOf('@');
        return quote(account.substring(0, at)) + "@" + quote(account.substring(at + 1));
    }

    /** Appends SQL as it stands, in UTF-8. */
    @CanIgnoreReturnValue
    public SqlText append(String sql) {
        return append(sql.getBytes(UTF_8));
    }

    /** Appends SQL as it stands. */
    @CanIgnoreReturnValue
    public SqlText append(byte[] sql) {
        reserve(sql.length);
        System.arraycopy(sql, 0, buffer, length, sql.length);
        length += sql.length;
        return this;
    }

    @CanIgnoreReturnValue
    public SqlText append(SqlText other) {
        reserve(other.length);
        System.arraycopy(other.buffer, 0, buffer, length, other.length);
        length += other.length;
        return this;
    }

    /** Appends one ASCII character. */
    @CanIgnoreReturnValue
    public SqlText append(char ascii) {
        reserve(1);
        buffer[length++] = (byte) ascii;
        return this;
    }

    @CanIgnoreReturnValue
    public SqlText append(long number) {
        return append(Long.toString(number));
    }

    /** Lets each item append itself, with the separator between them. */
    @CanIgnoreReturnValue
    public <T> SqlText appendEach(List<T> items, String separator, Consumer<T> appender) {
        for (int index = 0; index < items.size(); index++) {
            if (index > 0) {
                append(separator);
            }
            appender.accept(items.get(index));
        }
        return this;
    }

    /** Appends the bytes as a quoted string. The caller puts the character set's introducer in front. */
    @CanIgnoreReturnValue
    public SqlText appendQuoted(byte[] data) {
        int escapes = 0;
        for (byte each : data) {
            if (each == '\'' || each == '\\') {
                escapes++;
            }
        }
        reserve(data.length + escapes + 2);
        buffer[length++] = '\'';
        if (escapes == 0) {
            append(data);
        } else {
            // The server's lexer steps over a valid UTF-8 sequence whole, and neither of these bytes is part of one.
            for (byte each : data) {
                if (each == '\'' || each == '\\') {
                    buffer[length++] = each;
                }
                buffer[length++] = each;
            }
        }
        buffer[length++] = '\'';
        return this;
    }

    public int length() {
        return length;
    }

    /** One character for each byte, which is how a {@link Session} hands bytes to the driver. */
    String asLatin1() {
        return new String(buffer, 0, length, ISO_8859_1);
    }

    private void reserve(int more) {
        if (length + more > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.max(length + more + 256, length + length / 2));
        }
    }

    @Override
    public String toString() {
        return new String(buffer, 0, length, UTF_8);
    }
}
