package io.drainer.mysql.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Bytes;
import com.mysql.cj.CharsetMapping;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** The character set of a column or a statement, be it one that no client can use. */
public final class CharacterSet {
    public static final int BINARY = 63;

    private final String name;
    private final ClientCharset narrow;
    private final @Nullable Charset wide;

    public CharacterSet(int collation) {
        // Collations that the driver does not know are later additions to utf8mb4.
        name = requireNonNullElse(CharsetMapping.getStaticMysqlCharsetNameForCollationIndex(collation), "utf8mb4");
        narrow = ClientCharset.ofCollation(collation);
        wide = switch (name) {
            case "ucs2", "utf16" -> StandardCharsets.UTF_16BE;
            case "utf16le" -> StandardCharsets.UTF_16LE;
            case "utf32" -> Charset.forName("UTF-32BE");
            default -> null;
        };
    }

    public int mostBytesPerCharacter() {
        return switch (name) {
            case "utf8mb4", "utf16", "utf16le", "utf32", "gb18030" -> 4;
            case "utf8", "utf8mb3", "ujis", "eucjpms" -> 3;
            case "ucs2", "big5", "gbk", "gb2312", "sjis", "cp932", "euckr" -> 2;
            default -> 1;
        };
    }

    /** Whether Java is known to read every character as MySQL does. */
    public boolean isReadAsByMySql() {
        return wide != null || narrow == ClientCharset.UTF8 || name.equals("latin1");
    }

    public byte[] toUtf8(byte[] text) throws CharacterCodingException {
        return wide == null && narrow == ClientCharset.UTF8
                ? text
                : decode(text).getBytes(UTF_8);
    }

    public String decode(byte[] text) throws CharacterCodingException {
        if (wide == null) {
            return narrow.decode(text);
        }
        // Java's decoder of UTF-32 would drop a byte order mark at the start, which is a character here.
        byte[] guarded = Bytes.concat(" ".getBytes(wide), text);
        return wide.newDecoder().decode(ByteBuffer.wrap(guarded)).toString().substring(1);
    }

    @Override
    public String toString() {
        return name;
    }
}
