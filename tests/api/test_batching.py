import asyncio
import random

import pytest

from service.engine import batching
from service.engine.batching import (
    CONCURRENT_BATCHES,
    MAX_ATTEMPTS,
    MAX_BATCH,
    MIN_SECOND_BATCH,
    BatchQueue,
    ConflictError,
)


class Recorder:
    """Upper-cases its jobs. One that is listed in `conflicts` loses that many races first."""

    def __init__(self, **conflicts):
        self.batches = []
        self.conflicts = conflicts
        self.queue = BatchQueue(self.run, capacity=100)

    async def run(self, jobs):
        self.batches.append(list(jobs))
        if "down" in jobs:
            raise OSError("down")
        attempts = {job: sum(job in batch for batch in self.batches) for job in jobs}
        return [
            ConflictError() if attempts[job] <= self.conflicts.get(job, 0) else job.upper() for job in jobs
        ]

    def submit(self, *jobs):
        """A job's lane is its first letter."""
        return asyncio.gather(*(self.queue.submit(job[0], job) for job in jobs), return_exceptions=True)


@pytest.fixture(autouse=True)
def _short_backoff(monkeypatch):
    monkeypatch.setattr(batching, "_LONGEST_BACKOFF_SECONDS", 0.001)


async def test_a_lone_job_runs_on_the_next_pass_of_the_loop():
    result = Recorder().queue.submit("a", "a1")
    await asyncio.sleep(0)
    assert result.result() == "A1"


async def test_lanes_share_a_batch_and_each_keeps_its_order():
    recorder = Recorder()
    assert await recorder.submit("a1", "a2", "b1", "a3", "b2") == ["A1", "A2", "B1", "A3", "B2"]
    assert recorder.batches == [["a1", "b1"], ["a2", "b2"], ["a3"]]
    assert len(recorder.queue) == 0


async def test_a_batch_is_bounded_and_other_work_runs_between_batches():
    recorder = Recorder()
    results = [recorder.queue.submit(lane, "job") for lane in range(CONCURRENT_BATCHES * MAX_BATCH + 1)]
    await asyncio.sleep(0)
    assert [len(batch) for batch in recorder.batches] == [MAX_BATCH] * CONCURRENT_BATCHES
    assert await results[-1] == "JOB"


async def test_a_job_that_lost_a_race_holds_up_its_own_lane_only():
    recorder = Recorder(a1=2)
    assert await recorder.submit("a1", "a2", "b1") == ["A1", "A2", "B1"]
    assert recorder.batches == [["a1", "b1"], ["a1"], ["a1"], ["a2"]]


async def test_retries_are_bounded():
    recorder = Recorder(a1=1000)
    loser, follower = await recorder.submit("a1", "a2")
    assert isinstance(loser, ConflictError)
    assert follower == "A2"
    assert recorder.batches.count(["a1"]) == MAX_ATTEMPTS


async def test_an_outage_fails_all_that_wait_and_nothing_later():
    recorder = Recorder()
    assert [type(result) for result in await recorder.submit("down", "d2", "d3")] == [OSError] * 3
    assert recorder.batches == [["down"]]
    assert await recorder.submit("d4") == ["D4"]


async def test_a_caller_that_gives_up_does_not_disturb_the_rest():
    recorder = Recorder()
    recorder.queue.submit("a", "a1").cancel()
    assert await recorder.submit("a2", "b1") == ["A2", "B1"]


class Gated:
    """Each batch runs until the test opens its gate."""

    def __init__(self):
        self.batches, self.gates = [], []
        self.queue = BatchQueue(self.run, capacity=1000)

    async def run(self, jobs):
        self.batches.append(list(jobs))
        self.gates.append(asyncio.get_running_loop().create_future())
        await self.gates[-1]
        return jobs

    async def submit(self, lanes):
        results = [self.queue.submit(lane, lane) for lane in lanes]
        await asyncio.sleep(0)
        return results


async def test_only_a_crowd_starts_a_second_batch_and_nothing_starts_a_third():
    gated = Gated()
    await gated.submit(["first"])
    await gated.submit(["first", *range(MIN_SECOND_BATCH - 1)])
    assert gated.batches == [["first"]]
    await gated.submit(["last"])
    await gated.submit(range(100, 200))
    assert gated.batches == [["first"], [*range(MIN_SECOND_BATCH - 1), "last"]]


async def test_an_outage_in_one_batch_does_not_answer_for_the_other():
    gated = Gated()
    (failing,) = await gated.submit(["first"])
    running = await gated.submit(range(MIN_SECOND_BATCH))
    (waiting,) = await gated.submit(["last"])
    gated.gates[0].set_exception(OSError())
    assert [type(e) for e in await asyncio.gather(failing, waiting, return_exceptions=True)] == [OSError] * 2
    gated.gates[1].set_result(None)
    assert await asyncio.gather(*running) == [*range(MIN_SECOND_BATCH)]


@pytest.mark.parametrize("seed", range(10))
async def test_overlapping_batches_run_each_job_once_and_each_lane_in_order(seed):
    rng, busy, finished, overlaps = random.Random(seed), set(), [], []

    async def run(jobs):
        lanes = {lane for lane, _ in jobs}
        overlaps.append(bool(busy))
        assert len(lanes) == len(jobs)
        assert busy.isdisjoint(lanes)
        busy.update(lanes)
        for _ in range(rng.randrange(30)):
            await asyncio.sleep(0)
        busy.difference_update(lanes)
        finished.extend(jobs)
        return jobs

    queue, results = BatchQueue(run, capacity=1000), []
    jobs = [(rng.randrange(40), number) for number in range(300)]
    for job in jobs:
        results.append(queue.submit(job[0], job))
        if rng.random() < 0.5:
            await asyncio.sleep(0)
    assert await asyncio.wait_for(asyncio.gather(*results), 5) == jobs
    assert sorted(finished, key=lambda job: job[0]) == sorted(jobs)
    assert any(overlaps)
