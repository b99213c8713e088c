package io.drainer.mysql.binlog.event;

import com.google.common.base.CharMatcher;
import io.drainer.model.Column;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.ddl.CharacterSet;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;

/** The members of an ENUM or a SET, which a Table_map event has in their column's character set. */
final class LoggedMembers {
    /** Java and MySQL give some dashes and signs of the older character sets different places in Unicode. */
    private static final CharMatcher DISPUTED =
            CharMatcher.ascii().negate().and(CharMatcher.forPredicate(letter -> !Character.isLetter(letter)));

    private LoggedMembers() {}

    /** Reads those of one column. There are none if one of them is not text. */
    static List<String> read(ByteReader field, int collation) {
        CharacterSet charset = new CharacterSet(collation);
        List<String> members = new ArrayList<>();
        boolean allText = true;
        for (long left = field.packed(); left > 0; left--) {
            try {
                String member = charset.decode(field.bytes(field.packed()));
                members.add(charset.isReadAsByMySql() ? member : DISPUTED.replaceFrom(member, Column.UNKNOWN));
            } catch (CharacterCodingException e) {
                allText = false;
            }
        }
        return allText ? members : List.of();
    }
}
