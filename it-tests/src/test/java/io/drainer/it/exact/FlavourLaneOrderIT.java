package io.drainer.it.exact;

import io.drainer.it.fixture.ServerKind;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("long")
@ParameterizedClass(name = "into {0}")
@EnumSource(names = {"MYSQL_5_7", "MARIADB"})
final class FlavourLaneOrderIT extends LaneOrderTest {
    FlavourLaneOrderIT(ServerKind downstream) {
        super(downstream);
    }
}
