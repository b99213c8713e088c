package io.drainer.mysql.ddl;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.nio.charset.Charset;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The driver names the character set of a collation. One that it got wrong would garble the names in a statement. */
class CharacterSetTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            windows-1252       | 5 8 15 31 47 48 49 94
            Big5               | 1 84
            GBK                | 28 87
            GB18030            | 248 249 250
            GB2312             | 24 86
            Shift_JIS          | 13 88
            windows-31j        | 95 96
            EUC-JP             | 12 91
            x-eucJP-Open       | 97 98
            x-windows-949      | 19 85
            windows-1250       | 26 34 44 66 99
            windows-1251       | 14 23 50 51 52
            windows-1256       | 57 67
            windows-1257       | 29 58 59
            IBM850             | 4 80
            IBM852             | 40 81
            IBM866             | 36 68
            ISO-8859-2         | 2 9 21 27 77
            ISO-8859-7         | 25 70
            ISO-8859-8         | 16 71
            ISO-8859-9         | 30 78
            ISO-8859-13        | 20 41 42 79
            KOI8-R             | 7 74
            KOI8-U             | 22 75
            TIS-620            | 18 89
            x-MacCentralEurope | 38 43
            x-MacRoman         | 39 53
            US-ASCII           | 11 65 32 64 3 69 92 93 6 72 37 73 10 82
            UTF-8              | 33 45 46 63 76 83 192 224 255 309 323 2000
            """)
    void readsTextInTheCharacterSetOfItsCollation(Charset expected, String collations) {
        byte[] bytes = new byte[256];
        for (int value = 0; value < bytes.length; value++) {
            bytes[value] = (byte) value;
        }
        for (String collation : Splitter.on(' ').split(collations)) {
            assertThat(new CharacterSet(Integer.parseInt(collation)).display(bytes, bytes.length))
                    .as("collation %s", collation)
                    .isEqualTo(new String(bytes, expected));
        }
    }
}
