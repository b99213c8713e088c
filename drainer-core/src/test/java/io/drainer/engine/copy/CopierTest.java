package io.drainer.engine.copy;

import static io.drainer.engine.copy.FakeServer.names;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.ForeignKey;
import io.drainer.spi.copy.CopyCatalog;
import io.drainer.state.CopyState;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class CopierTest extends CopyFixture {
    @Test
    void tablesJoinWithTheirDatabaseAndKeepADefinitionThatIsThere() {
        List.of("new", "loaded", "replaced", "known.t").forEach(upstream::table);
        downstream.table("loaded");
        downstream.view("replaced", "loaded");

        CopyState state = copier().adding(CopyState.NONE, names("new", "loaded", "replaced"), names("known.t"));

        assertThat(state.pending()).hasSameElementsAs(names("shop.", "new", "loaded", "replaced"));
        assertThat(state.kept()).isEqualTo(names("loaded"));
    }

    @Test
    void rowsThatATableOnlyShowsAreNotInTheWay() {
        downstream.table("total").engine("MRG_MYISAM").rows(1);
        downstream.table("own").rows(1);

        assertThatThrownBy(() -> copier().requireEmpty(names("total", "own", "absent")))
                .hasMessageContaining("shop.own")
                .hasMessageNotContaining("shop.total");
    }

    @Test
    void rowsThatAnEventFilterHasKeptAreNotReplacedEvenIfTheUpstreamHasDroppedTheirTable() {
        ignore("delete", "history");
        downstream.table("history").rows(1);
        downstream.table("plain").rows(1);

        assertRefused(
                ErrorCode.TABLE_NOT_EMPTY,
                () -> copier().requireReplaceable(names("plain", "history")),
                "copying shop.history again would lose the rows that its event filter has kept");
        downstream.rowsOf("history").clear();
        copier().requireReplaceable(names("plain", "history"));
    }

    @Test
    void aCascadeCannotBringSuchRowsIntoACopyEither() {
        ignore("truncate table", "child");
        upstream.table("parent");
        upstream.table("child");
        upstream.foreignKey("child", "parent", ForeignKey.Action.CASCADE);
        downstream.table("child").rows(1);
        session.ownClaims().require(names("child"));
        restart("parent");

        assertRefused(ErrorCode.TABLE_NOT_EMPTY, this::copy, "shop.child");
        assertThat(session.copyState().pending()).isEqualTo(names("parent"));
    }

    @Test
    void namesWhatOnlyTheDownstreamHasInAllTablesThatWouldBeCopied() {
        upstream.table("parent").parts.put(CopyCatalog.Part.COLUMN, "ID");
        upstream.table("child");
        upstream.foreignKey("child", "parent", ForeignKey.Action.CASCADE);
        downstream.table("parent").parts.putAll(CopyCatalog.Part.COLUMN, List.of("id", "own", "dropped"));
        downstream.table("child").parts.put(CopyCatalog.Part.INDEX, "dropped");
        Supplier<List<String>> lost =
                () -> copier().lostByCopying(names("parent"), names("parent", "child"), Set.of("dropped"));

        assertThat(lost.get()).containsExactly("the index dropped of shop.child", "the column own of shop.parent");
        partialColumns = true;
        assertThat(lost.get()).containsExactly("the column own of shop.parent");
    }

    @Test
    void viewsAndChildrenDependOnATable() {
        List.of("parent", "child", "unrelated").forEach(upstream::table);
        upstream.view("v", "unrelated");
        upstream.foreignKey("child", "parent", ForeignKey.Action.NONE);
        route("child", "elsewhere.child");

        assertThat(copier().dependents(names("parent"))).isEqualTo(names("v", "elsewhere.child"));
    }
}
