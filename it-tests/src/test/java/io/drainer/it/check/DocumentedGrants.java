package io.drainer.it.check;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The least privileges, taken from the manual's own text. */
public final class DocumentedGrants {
    private DocumentedGrants() {}

    /** The grants of the SQL block that begins with this comment. */
    public static String[] under(String heading, String database, String grantee) throws IOException {
        String manual = Files.readString(Path.of("../docs/checks.md"));
        int start = manual.indexOf("-- " + heading + "\n");
        assertThat(start).as(heading).isPositive();
        String block = manual.substring(manual.indexOf('\n', start), manual.indexOf("```", start));
        return Splitter.on(';')
                .trimResults()
                .omitEmptyStrings()
                .splitToStream(block.replace("shop.", database + ".").replace("TO drainer", "TO " + grantee))
                .toArray(String[]::new);
    }
}
