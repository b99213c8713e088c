package io.drainer.it.ops;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.it.fixture.ReplicationTest;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutOfMemoryIT extends ReplicationTest {
    /** For {@code verify}, the status 1 would mean a difference. */
    @ParameterizedTest
    @CsvSource({"check, 1", "verify, 3"})
    void aCommandThatRunsOutOfHeapSaysSo(String command, int status) {
        drainer.jvmOptions("-Xmx16m").append("[big]\nnumbers = [" + "1.5,".repeat(1_000_000) + "]");

        assertThat(drainer.run(command).expectExit(status).stderr())
                .contains("INTERNAL: out of memory", "JAVA_OPTS=-Xmx");
    }
}
