package io.drainer.mysql.ddl;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.collect.ImmutableMap;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;

/** The character set that a statement's bytes are in. */
public final class ClientCharset {
    public static final ClientCharset UTF8 = new ClientCharset("UTF-8");

    private static final String LATIN1 = "windows-1252";

    /** Java's names with MySQL's collation ids. Every other id that a client can use belongs to UTF-8. */
    private static final Map<String, List<Integer>> COLLATIONS = ImmutableMap.<String, List<Integer>>builder()
            .put(LATIN1, List.of(5, 8, 15, 31, 47, 48, 49, 94))
            .put("Big5", List.of(1, 84))
            .put("GBK", List.of(28, 87))
            .put("GB18030", List.of(248, 249, 250))
            .put("GB2312", List.of(24, 86))
            .put("Shift_JIS", List.of(13, 88))
            .put("windows-31j", List.of(95, 96))
            .put("EUC-JP", List.of(12, 91))
            .put("x-eucJP-Open", List.of(97, 98))
            .put("x-windows-949", List.of(19, 85))
            .put("windows-1250", List.of(26, 34, 44, 66, 99))
            .put("windows-1251", List.of(14, 23, 50, 51, 52))
            .put("windows-1256", List.of(57, 67))
            .put("windows-1257", List.of(29, 58, 59))
            .put("IBM850", List.of(4, 80))
            .put("IBM852", List.of(40, 81))
            .put("IBM866", List.of(36, 68))
            .put("ISO-8859-2", List.of(2, 9, 21, 27, 77))
            .put("ISO-8859-7", List.of(25, 70))
            .put("ISO-8859-8", List.of(16, 71))
            .put("ISO-8859-9", List.of(30, 78))
            .put("ISO-8859-13", List.of(20, 41, 42, 79))
            .put("KOI8-R", List.of(7, 74))
            .put("KOI8-U", List.of(22, 75))
            .put("TIS-620", List.of(18, 89))
            .put("x-MacCentralEurope", List.of(38, 43))
            .put("x-MacRoman", List.of(39, 53))
            // ascii, and the sets that Java lacks: armscii8, dec8, geostd8, hp8, keybcs2, swe7.
            .put("US-ASCII", List.of(11, 65, 32, 64, 3, 69, 92, 93, 6, 72, 37, 73, 10, 82))
            .buildOrThrow();

    private final String name;
    private final Charset charset;

    private ClientCharset(String name) {
        this.name = name;
        this.charset = Charset.isSupported(name) ? Charset.forName(name) : US_ASCII;
    }

    public static ClientCharset ofCollation(int id) {
        return COLLATIONS.entrySet().stream()
                .filter(entry -> entry.getValue().contains(id))
                .map(entry -> new ClientCharset(entry.getKey()))
                .findFirst()
                .orElse(UTF8);
    }

    /** How many bytes to step over. In some Asian sets a second byte can look like a backslash or a backtick. */
    int stride(byte[] text, int at) {
        if (text[at] >= 0 || at + 1 == text.length) {
            return 1;
        }
        int first = text[at] & 0xFF;
        int second = text[at + 1] & 0xFF;
        boolean low = second >= 0x40 && second <= 0x7E;
        boolean pair = switch (name) {
            case "GBK", "GB18030" -> within(first, 0x81, 0xFE) && (low || within(second, 0x80, 0xFE));
            case "Big5" -> within(first, 0xA1, 0xF9) && (low || within(second, 0xA1, 0xFE));
            case "Shift_JIS", "windows-31j" ->
                (within(first, 0x81, 0x9F) || within(first, 0xE0, 0xFC)) && (low || within(second, 0x80, 0xFC));
            default -> false;
        };
        return pair ? 2 : 1;
    }

    boolean isSpace(byte value) {
        return value == ' ' || within(value, '\t', '\r') || (value == (byte) 0xA0 && name.equals(LATIN1));
    }

    public String decode(byte[] bytes) throws CharacterCodingException {
        if (!name.equals(LATIN1)) {
            return charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        }
        // MySQL's latin1 maps the five bytes that Windows leaves undefined to themselves.
        char[] letters = new String(bytes, charset).toCharArray();
        for (int index = 0; index < letters.length; index++) {
            if (letters[index] == '\uFFFD') {
                letters[index] = (char) (bytes[index] & 0xFF);
            }
        }
        return new String(letters);
    }

    /** For people and for patterns: bytes that mean nothing become replacement characters. */
    String display(byte[] bytes, int length) {
        return new String(bytes, 0, length, charset);
    }

    byte[] encode(String text) throws CharacterCodingException {
        ByteBuffer encoded = charset.newEncoder().encode(CharBuffer.wrap(text));
        byte[] bytes = new byte[encoded.remaining()];
        encoded.get(bytes);
        return bytes;
    }

    private static boolean within(int value, int low, int high) {
        return value >= low && value <= high;
    }

    @Override
    public String toString() {
        return name;
    }
}
