package io.drainer.mysql.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import java.sql.SQLException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class SqlFailureTest {
    private static SqlFailure numbered(int number) {
        return new SqlFailure(new SQLException("no", "HY000", number));
    }

    @Test
    void onlyErrorsThatPassByThemselvesAreRetried() {
        assertThat(IntStream.range(1, 10_000).filter(number -> numbered(number).isOutage()))
                .containsExactly(
                        1021, 1040, 1053, 1114, 1203, 1205, 1213, 1223, 1226, 1290, 1317, 1792, 1836, 1927, 3032, 3100,
                        3101, 3169, 3781, 3782, 3783, 3796, 3797, 3798, 3799, 3989, 4031, 4094, 8005, 8022, 8027, 8028,
                        8245, 8252, 9001, 9002, 9003, 9004, 9005, 9007, 9008, 9010, 9011);
        assertThat(numbered(1213).toException("it")).isInstanceOf(OutageException.class);
    }

    @Test
    void aRefusedAccountIsAFault() {
        assertThat(IntStream.range(1, 10_000).filter(number -> numbered(number).isDenied()))
                .containsExactly(
                        1044, 1045, 1095, 1130, 1142, 1143, 1227, 1370, 1410, 1698, 1820, 1862, 3118, 3159, 4150, 4151);
        assertThat(numbered(1045).toException("it"))
                .isInstanceOfSatisfying(
                        DrainerException.class,
                        fault -> assertThat(fault.code()).isEqualTo(ErrorCode.ACCESS_DENIED));
    }

    @Test
    void anExpectedErrorIsOnlyOneThatASessionThrew() {
        RuntimeException missing = numbered(1146).toException("it");
        assertThat(ServerError.<String>unless(ServerError.MISSING_TABLE, () -> {
                    throw missing;
                }))
                .isEmpty();
        assertThatThrownBy(() -> ServerError.unless(ServerError.DEADLOCK, () -> {
                    throw missing;
                }))
                .isSameAs(missing);

        // A checkpoint store's failure, or one that has been explained already.
        assertThat(ServerError.of(new IllegalStateException(missing.getCause())))
                .isEqualTo(ServerError.OTHER);
        assertThat(ServerError.of(new OutageException("later", missing))).isEqualTo(ServerError.OTHER);
    }
}
