package io.drainer.checkpoint.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.drainer.checkpoint.Checkpoint;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.CheckpointStoreFactory;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.FiguresStoreContract;
import io.drainer.checkpoint.FixedStoreContext;
import io.drainer.checkpoint.Lease;
import io.drainer.checkpoint.NodeRecord;
import io.drainer.checkpoint.NodeState;
import io.drainer.checkpoint.Report;
import io.drainer.checkpoint.Revision;
import io.drainer.checkpoint.StoreException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileCheckpointStoreTest extends FiguresStoreContract {
    @TempDir
    Path temporary;

    @Override
    protected CheckpointStore openStore() {
        return open(Map.of());
    }

    private CheckpointStore open(Map<String, String> settings) {
        CheckpointStoreFactory factory = Iterables.find(
                ServiceLoader.load(CheckpointStoreFactory.class),
                each -> each.name().equals("file"));
        return factory.open(new FixedStoreContext(settings, temporary.resolve("data"), null));
    }

    @Override
    protected boolean storageIsUntouched() throws IOException {
        return Disk.list(temporary, "*").isEmpty();
    }

    private Path folder(Lease lease) {
        return temporary.resolve("data/checkpoints/nodes/" + lease.node() + "/epoch-" + lease.epoch());
    }

    private Lease nodeWithCheckpoint() {
        Lease lease = takeOver(ORDERS);
        store().save(lease, null, checkpointAt(5));
        return lease;
    }

    private static void edit(Path file, String from, String to) throws IOException {
        assertThat(file).content().contains(from);
        Files.writeString(file, Files.readString(file).replace(from, to));
    }

    private static void assertUnusable(ThrowingCallable call, String message) {
        assertThatThrownBy(call).isInstanceOf(StoreException.Unusable.class).hasMessageContaining(message);
    }

    @Test
    void anErrorIsForTheOwnerAloneSinceItCanQuoteRows() throws IOException {
        Lease lease = nodeWithCheckpoint();

        store().renew(lease, new Report(NodeState.FAILED, null, null, "the row (4111) is missing"));

        assertThat(Files.getPosixFilePermissions(folder(lease).resolve("lease.json")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "{\"formatVersion\": 1, \"epoch\": 1, \"figures\": {\"lanes\": null}}",
                "{\"formatVersion\": 2, \"epoch\": 1, \"figures\": {\"lanes\": 4}}"
            })
    void tornOrNewerFiguresCountAsNoneUntilTheNextArePublished(String content) throws IOException {
        Lease lease = nodeWithCheckpoint();
        Files.writeString(folder(lease).resolve("figures.json"), content);
        assertThat(store().figures(ORDERS, lease.epoch())).isEmpty();

        store().publishFigures(lease, Map.of("lanes", 2L));
        assertThat(store().figures(ORDERS, lease.epoch())).isEqualTo(Map.of("lanes", 2L));
    }

    private Revision reviseWithALargePart(Lease lease, String text) {
        return store().revise(lease, store().revision(ORDERS).orElseThrow(), checkpointAt(5, Map.of("copy", text)));
    }

    @Test
    void aLargePartIsWrittenOnlyWhenItChanges() throws IOException {
        Lease lease = nodeWithCheckpoint();
        Revision first = reviseWithALargePart(lease, LARGE);
        Path parts = folder(lease).resolve("parts-1.json");
        Files.setLastModifiedTime(parts, FileTime.fromMillis(0));

        store().revise(lease, first, checkpointAt(6, Map.of("copy", LARGE, "ddl", "small")));

        assertThat(Files.getLastModifiedTime(parts).toMillis()).isZero();
        assertThat(Files.size(folder(lease).resolve("checkpoint.json"))).isLessThan(1000);
        assertThat(Disk.list(folder(lease), "parts-*")).containsExactly(parts);

        reviseWithALargePart(lease, LARGE + "more");
        assertThat(Disk.list(folder(lease), "parts-*"))
                .containsExactly(folder(lease).resolve("parts-3.json"));
    }

    @Test
    void largePartsThatACrashLeftWithoutTheirCheckpointNeverCount() throws IOException {
        Lease crashed = nodeWithCheckpoint();
        Revision first = reviseWithALargePart(crashed, LARGE);
        Path orphan = Files.copy(
                folder(crashed).resolve("parts-1.json"), folder(crashed).resolve("parts-2.json"));
        edit(orphan, "\"copy\"", "\"unfinished\"");

        Lease lease = takeOver(ORDERS);
        assertThat(store().revision(ORDERS)).contains(first);
        Revision second = store().revise(lease, first, first.checkpoint());
        assertThat(store().revision(ORDERS)).contains(second);

        reviseWithALargePart(lease, LARGE + "more");
        assertThat(Disk.list(folder(lease), "parts-*"))
                .containsExactly(folder(lease).resolve("parts-3.json"));
    }

    @Test
    void aReaderGetsTheLargePartsOfOneSaveWhileTheyAreReplaced() {
        Revision first = reviseWithALargePart(nodeWithCheckpoint(), LARGE + 1);
        CompletableFuture<Void> saves = CompletableFuture.runAsync(() -> {
            for (long number = first.number() + 1; number <= 50; number++) {
                reviseWithALargePart(takeOver(ORDERS), LARGE + number);
            }
        });

        while (!saves.isDone()) {
            Revision seen = process(1).revision(ORDERS).orElseThrow();
            assertThat(seen.checkpoint()).isEqualTo(checkpointAt(5, Map.of("copy", LARGE + seen.number())));
        }
        saves.join();
    }

    @Test
    void aCheckpointWithoutItsLargePartsIsDamaged() throws IOException {
        Lease lease = nodeWithCheckpoint();
        reviseWithALargePart(lease, LARGE);

        Files.delete(folder(lease).resolve("parts-1.json"));

        assertUnusable(() -> store().checkpoint(ORDERS), "parts-1.json is damaged");
    }

    @Test
    void dirChoosesTheFolder() {
        Path elsewhere = temporary.resolve("else/where");
        open(Map.of("dir", elsewhere.toString())).acquire(ORDERS, 0, "owner");
        assertThat(elsewhere.resolve("nodes/orders/epoch-1/checkpoint.json")).exists();
        assertThatThrownBy(() -> open(Map.of("dir", " "))).hasMessageStartingWith("dir is empty");
        assertThatThrownBy(() -> open(Map.of("dir", "a\0"))).hasMessageStartingWith("dir is not a path");
    }

    @Test
    void readsFormatVersionOne() throws IOException {
        Files.writeString(folder(takeOver(ORDERS)).resolve("checkpoint.json"), """
                {"formatVersion": 1, "nodeId": "orders",
                 "checkpoint": {"upstreamId": "7", "position": "42", "parts": {"ddl": {"version": 2, "value": "x"}}}}
                """);
        assertThat(store().checkpoint(ORDERS))
                .contains(new Checkpoint("7", new CommitTimestamp(42), Map.of("ddl", new Checkpoint.Part(2, "x"))));
    }

    @Test
    void aCheckpointCutAnywhereIsUnusable() throws IOException {
        Path file = folder(nodeWithCheckpoint()).resolve("checkpoint.json");
        String whole = Files.readString(file).strip();
        for (int length = 0; length < whole.length(); length++) {
            Files.writeString(file, whole.substring(0, length));
            assertUnusable(() -> store().checkpoint(ORDERS), file + " is damaged");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "null",
                "{}",
                "{'formatVersion': 1, 'nodeId': 'orders'}",
                "{'formatVersion': 1, 'nodeId': 'users', 'checkpoint': null}",
                "{'formatVersion': 1, 'nodeId': 'orders', 'checkpoint': ''}",
                "{'formatVersion': 1, 'nodeId': 'orders', 'checkpoint': null} {}",
                "{'formatVersion': 1, 'nodeId': 'orders', 'checkpoint': {'upstreamId': '', 'position': 'x', 'parts': {}}}",
                "{'formatVersion': 1, 'nodeId': 'orders', 'checkpoint': {'upstreamId': '', 'position': null, 'parts': {}}}",
                "{'formatVersion': 1, 'nodeId': 'orders', 'checkpoint': {'upstreamId': '', 'position': '1', 'parts': {'a': null}}}"
            })
    void anEditedCheckpointIsUnusableButTheNodeCanBeRemoved(String content) throws IOException {
        Lease lease = nodeWithCheckpoint();
        Files.writeString(folder(lease).resolve("checkpoint.json"), content.replace('\'', '"'));

        assertUnusable(() -> store().checkpoint(ORDERS), "is damaged");
        assertUnusable(() -> store().save(lease, null, checkpointAt(1)), "is damaged");
        store().remove(takeOver(ORDERS));
        store().save(takeOver(ORDERS), null, checkpointAt(1));
    }

    @Test
    void aDeletedCheckpointIsNeverAFirstStart() throws IOException {
        Files.delete(folder(nodeWithCheckpoint()).resolve("checkpoint.json"));
        Lease lease = takeOver(ORDERS);
        assertUnusable(() -> store().checkpoint(ORDERS), "missing");
        assertUnusable(() -> store().save(lease, null, checkpointAt(1)), "missing");

        MoreFiles.deleteRecursively(folder(lease), RecursiveDeleteOption.ALLOW_INSECURE);
        assertUnusable(() -> store().checkpoint(ORDERS), "holds 0 epoch folders");
        assertUnusable(() -> store().acquire(ORDERS, 0, "owner"), "holds 0 epoch folders");
    }

    @Test
    void aNewerNodeIsListedButNeitherReadNorTakenOver() throws IOException {
        edit(folder(nodeWithCheckpoint()).resolve("checkpoint.json"), "\"formatVersion\" : 1", "\"formatVersion\" : 2");
        takeOver(USERS);

        assertUnusable(() -> store().checkpoint(ORDERS), "format version 2");
        assertUnusable(() -> takeOver(ORDERS), "format version 2");
        assertThat(store().nodes()).extracting(NodeRecord::node).containsExactly(ORDERS, USERS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"formatVersion\": 1, \"nod", "\0\0\0\0"})
    void aTornLeaseExpiresLikeAnyOther(String content) throws IOException {
        Path folder = folder(nodeWithCheckpoint());
        Files.writeString(folder.resolve("lease.json"), content);
        Files.setLastModifiedTime(folder, FileTime.fromMillis(0));

        assertThat(store().nodes()).singleElement().matches(NodeRecord::lost);
        takeOver(ORDERS);
        assertThat(record(ORDERS).owner()).isEqualTo("owner of orders");
        assertThat(store().checkpoint(ORDERS)).contains(checkpointAt(5));
    }

    @Test
    void aTakeoverThatStoppedAfterItsRenameDoesNotShowTheOldLease() throws IOException {
        Lease old = nodeWithCheckpoint();
        store().renew(old, Report.of(NodeState.STOPPED));
        Files.move(folder(old), folder(new Lease(ORDERS, 2)));

        assertThat(record(ORDERS).report().state().released()).isFalse();
        assertThat(takeOver(ORDERS).epoch()).isEqualTo(3);
    }

    @Test
    void aClaimThatFrozeBeforeItsCommitNeitherBlocksNorCommitsLater() throws IOException {
        EpochFolder frozen = EpochFolder.parse(folder(takeOver(ORDERS))).orElseThrow();
        Path announcement = frozen.announceClaims(ORDERS, Set.of(CARTS, ITEMS));

        store().claim(takeOver(USERS), Set.of(CARTS));

        assertThatThrownBy(() -> frozen.commitClaims(announcement)).isInstanceOf(NoSuchFileException.class);
        assertThat(store().claims()).isEqualTo(Map.of(CARTS, USERS));
    }

    @Test
    void aTakeoverClearsWhatACrashLeft() throws IOException {
        Path folder = folder(takeOver(ORDERS));
        Files.writeString(folder.resolve("draft-1"), "{");
        Files.writeString(folder.resolve("wanted-1"), "{");

        assertThat(Disk.list(folder(takeOver(ORDERS)), "*"))
                .extracting(file -> file.getFileName().toString())
                .containsExactly("checkpoint.json", "claims.json", "lease.json");
    }

    @Test
    void unreadableClaimsAreNotTakenForNone() throws IOException {
        Files.writeString(folder(takeOver(ORDERS)).resolve("claims.json"), "");
        assertUnusable(() -> store().claims(), "claims.json is damaged");
        assertUnusable(() -> store().claim(takeOver(USERS), Set.of(CARTS)), "claims.json is damaged");
    }

    @Test
    void aFileInThePlaceOfTheFolderIsNotAnEmptyStore() throws IOException {
        Files.createFile(temporary.resolve("data"));
        assertUnusable(() -> store().checkpoint(ORDERS), "not a folder");
        assertUnusable(() -> store().nodes(), "not a folder");
        assertUnusable(() -> store().acquire(ORDERS, 0, "owner"), "not a folder");
    }

    @Test
    void aFailedReadIsAnOutage() throws IOException {
        Path file = folder(nodeWithCheckpoint()).resolve("checkpoint.json");
        Files.delete(file);
        Files.createDirectory(file);
        assertThatThrownBy(() -> store().checkpoint(ORDERS)).isInstanceOf(StoreException.Unavailable.class);
    }

    /** Not provoked with file modes, which do not bind root. */
    @Test
    void deniedAccessNeedsAPerson() {
        assertThat(Disk.translate(temporary, new AccessDeniedException("nodes")))
                .isInstanceOf(StoreException.Unusable.class)
                .hasMessageContaining("access to nodes is denied");
    }
}
