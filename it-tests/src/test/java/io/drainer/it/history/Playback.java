package io.drainer.it.history;

import io.drainer.checkpoint.NodeId;
import io.drainer.engine.apply.Writers;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** Plays one history, on one thread at a time. While a process is frozen inside a call, the next steps are played from that call. */
final class Playback implements AutoCloseable {
    private static final int STEPS_OF_A_FREEZE = 3;
    private static final int ROUNDS_TO_CATCH_UP = 300;

    private final Stage stage;
    private final List<HistoryNode> jobs = new ArrayList<>();
    private final Iterator<Step> steps;
    /** The ends of outages and full disks, by the number of the step before which they come. */
    private final NavigableMap<Integer, List<Runnable>> repairs = new TreeMap<>();

    private int played;

    Playback(
            History history,
            HistoryUpstream upstream,
            HistoryDownstream downstream,
            Tally tally,
            UnaryOperator<Writers> writers) {
        this.stage = new Stage(history.setup(), upstream, downstream, tally, writers);
        this.steps = history.steps().iterator();
        for (NodeId id : stage.wanted.keySet()) {
            jobs.add(new HistoryNode(id, stage, machine(jobs.size()), () -> play(STEPS_OF_A_FREEZE)));
        }
    }

    void run() {
        stage.tally.count(Tally.Event.HISTORY);
        play(Integer.MAX_VALUE);
        repairUpTo(Integer.MAX_VALUE);
        jobs.forEach(HistoryNode::calmDown);
        for (int round = 0; !jobs.stream().allMatch(HistoryNode::isDone); round++) {
            Promises.require(round < ROUNDS_TO_CATCH_UP, () -> "CATCHES UP: with every fault over, a node is stuck");
            jobs.stream().filter(job -> !job.isDone()).forEach(job -> job.work(20, 20));
        }
    }

    private void play(int count) {
        for (int left = count; left > 0 && steps.hasNext(); left--) {
            repairUpTo(++played);
            play(steps.next());
        }
    }

    private void play(Step step) {
        if (step instanceof Step.Write write) {
            stage.timeline.write(write);
        } else if (step instanceof Step.Backlog backlog) {
            stage.timeline.write(backlog, jobs.size());
        } else if (step instanceof Step.DropTable drop) {
            stage.timeline.drop(drop.table());
        } else if (step instanceof Step.Work work) {
            job(work.node()).work(work.receives(), work.applies());
        } else if (step instanceof Step.WorkOfReplaced work) {
            job(work.node()).workOfReplaced(work.receives(), work.applies());
        } else if (step instanceof Step.Replace replace) {
            job(replace.node()).replace(machine(replace.machine()));
        } else if (step instanceof Step.Kill kill) {
            job(kill.node()).kill();
        } else if (step instanceof Step.Recover recover) {
            job(recover.node()).recover();
        } else if (step instanceof Step.Trap trap) {
            job(trap.node()).set(trap);
        } else if (step instanceof Step.Meanwhile meanwhile) {
            job(meanwhile.node())
                    .interleave(meanwhile.skip(), () -> meanwhile.steps().forEach(this::play));
        } else if (step instanceof Step.HarmRelay harm) {
            job(harm.node()).harmRelay(harm.harm(), harm.where());
        } else if (step instanceof Step.Cut cut) {
            stage.tally.count(Tally.Event.CONNECTIONS_CUT);
            stage.linkTo(cut.side()).cut();
        } else if (step instanceof Step.Outage outage) {
            stage.setDown(outage.side(), true);
            repairAfter(outage.steps(), () -> stage.setDown(outage.side(), false));
        } else {
            Step.FillDisk fill = (Step.FillDisk) step;
            stage.tally.count(Tally.Event.DISK_FILLED);
            machine(fill.machine()).setFull(true);
            repairAfter(fill.steps(), () -> machine(fill.machine()).setFull(false));
        }
    }

    private void repairAfter(int count, Runnable repair) {
        repairs.computeIfAbsent(played + count + 1, unused -> new ArrayList<>()).add(repair);
    }

    private void repairUpTo(int step) {
        while (!repairs.isEmpty() && repairs.firstKey() <= step) {
            repairs.pollFirstEntry().getValue().forEach(Runnable::run);
        }
    }

    private HistoryNode job(int number) {
        return jobs.get(number % jobs.size());
    }

    private Machine machine(int number) {
        return stage.machines.get(number % History.MACHINES);
    }

    @Override
    public void close() {
        jobs.forEach(HistoryNode::kill);
        stage.close();
    }
}
