package io.drainer.mysql.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.model.Value;
import io.drainer.model.Value.JsonPatch.Action;
import io.drainer.model.error.DrainerException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonTextTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            { "bb":1,"c" :[true,null,{}], "":false }     | {"": false, "c": [true, null, {}], "bb": 1}
            [1.10, 1E2, -0.0, 5e-324, 0.9999999999999999] | [1.1, 100.0, -0.0, 5e-324, 0.9999999999999999]
            [18446744073709551615, -9223372036854775808] | [18446744073709551615, -9223372036854775808]
            100000000000000000000                        | 1e20
            "\\ud83d\\ude00\\u001F\\/"                      | "😀\\u001f/"
            """)
    void parsesTextIntoADocumentOfTheSameValue(String text, String printed) {
        assertThat(PrintedJson.verbatim(parse(text)).bytes()).asString(UTF_8).isEqualTo(printed);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            [{"a": 1, "\\u0061": 2}]  | the key "a" twice
            18446744073709551617     | round the number
            -9223372036854775809     | round the number
            0.12345678901234567891   | round the number
            1e400                    | round the number
            1e-99999999999           | round the number
            "\\ud83d"                 | half of a surrogate pair
            [1.]                     | not valid JSON
            1 2                      | follows its end
            ~ ~                      | empty
            """)
    void refusesTextWhoseValueMySqlWouldChange(String text, String why) {
        assertThatThrownBy(() -> parse(text))
                .isInstanceOf(DrainerException.class)
                .hasMessageContaining(why);
    }

    @Test
    void takesTheDeepestNestingThatMySqlDoes() {
        String deepest = "[".repeat(100) + "]".repeat(100);

        assertThat(PrintedJson.verbatim(parse(deepest)).bytes()).asString(UTF_8).isEqualTo(deepest);
        assertThatThrownBy(() -> parse("[" + deepest + "]")).hasMessageContaining("nested more than 100 deep");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            [1, 2]                        | INSERT  | $[1]        | [1, 7, 2]
            [1, 2]                        | INSERT  | $[9]        | [1, 2, 7]
            [1, 2]                        | INSERT  | $[last-5]   | [7, 1, 2]
            [1, [2, 3]]                   | REMOVE  | $[last][0]  | [1, [3]]
            {"bb":0.12345678901234567890} | INSERT  | $.c         | {"c": 7, "bb": 0.12345678901234567890}
            {"a.b": 1, "a": 2}            | REPLACE | $."a.b"     | {"a": 2, "a.b": 7}
            """)
    void editsText(String text, Action action, String path, String edited) {
        assertThat(patch(text, action, path).bytes()).asString(UTF_8).isEqualTo(edited);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {"b": 1} | REPLACE | $.a
            [1]      | REMOVE  | $[1]
            [1]      | REPLACE | $[last-1]
            {"a": 1} | INSERT  | $.a
            {"a": 1} | INSERT  | $.a[0]
            {}       | INSERT  | $.a.b.c
            """)
    void refusesAnEditThatDoesNotFit(String text, Action action, String path) {
        assertThatThrownBy(() -> patch(text, action, path))
                .hasMessageContainingAll("not the one that the upstream edited", path);
    }

    private static Value.Json parse(String text) {
        return ParsedJson.of(text.getBytes(UTF_8));
    }

    private static Value.Bytes patch(String text, Action action, String path) {
        var edit = new Value.JsonPatch.Edit(action, path, action == Action.REMOVE ? null : parse("7"));
        return PatchedText.of(text.getBytes(UTF_8), new Value.JsonPatch(List.of(edit)));
    }
}
