package io.drainer.mysql.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.it.fixture.SharedServers;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class SessionIT {
    private static Session open(Purpose purpose) {
        return Session.open("downstream", SharedServers.downstream().endpoint(), purpose);
    }

    @ParameterizedTest
    @EnumSource(Purpose.class)
    void aParameterArrivesUnchanged(Purpose purpose) {
        String awkward = "it's \\ ? {d} ¥ 密 😀";
        try (Session session = open(purpose)) {
            assertThat(session.text("SELECT CONCAT(?, ?)", awkward, awkward)).isEqualTo(awkward + awkward);
        }
    }

    @Test
    void aRefusalIsAFaultThatNamesTheServerAndTheError() {
        try (Session session = open(Purpose.QUERIES)) {
            assertThatThrownBy(() -> session.text("SELECT 1 FROM mysql.absent"))
                    .isInstanceOf(DrainerException.class)
                    .hasMessageContainingAll(session.name(), "error 1146")
                    .matches(fault -> ServerError.of(fault) == ServerError.NO_SUCH_TABLE);
        }
    }

    @Test
    void aReaderThatGivesUpDropsTheSession() {
        try (Session session = open(Purpose.VERIFY)) {
            session.watch(null);
            IllegalStateException enough = new IllegalStateException();
            assertThatThrownBy(() -> session.stream("SELECT 1 UNION SELECT 2", row -> {
                        throw enough;
                    }))
                    .isSameAs(enough);

            assertThat(session.isClosed()).isTrue();
            assertThatThrownBy(() -> session.attempt("DO 0")).isInstanceOf(OutageException.class);
        }
    }
}
