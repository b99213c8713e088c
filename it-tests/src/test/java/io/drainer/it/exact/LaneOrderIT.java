package io.drainer.it.exact;

import io.drainer.it.fixture.ServerKind;

final class LaneOrderIT extends LaneOrderTest {
    LaneOrderIT() {
        super(ServerKind.MYSQL);
    }
}
