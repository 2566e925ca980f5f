"""The job runner, driven by a kind of job that has nothing to do with agents."""

import asyncio

import pytest

from evalcore.errors import InputError
from evalcore.jobs.control import reopen
from evalcore.jobs.task import Batch, BusyError, Outcome
from evalcore.jobs.worker import Worker
from evalcore.store.api.jobs import send_heartbeat
from evalcore.store.api.runs import RunPlan, create_run


class Squaring:
    kind = "squaring"

    def __init__(self, store, count):
        self.store, self.count, self.squares = store, count, {}

    async def open(self): ...

    async def close(self): ...

    def begin(self, run):
        return Batch(run, [n for n in range(self.count) if n not in self.squares])

    async def perform(self, n):
        await asyncio.sleep(0)
        return Outcome((n, n * n))

    def save(self, results, heartbeat):
        self.squares.update(results)
        return send_heartbeat(self.store, heartbeat=heartbeat).go_on

    def reduce(self, result, refusal): ...


@pytest.fixture
def job(direct, write):
    write(direct, 1)
    return create_run(direct.store, plan=RunPlan("job", concurrency=3, repeat=1, timeout=60)).id


def work(task, job, progress=None):
    with Worker(task.store, task, progress) as worker:
        worker.work(job)


def test_a_job_shows_progress_is_cancelled_and_resumes_where_it_was(direct, job):
    task, counts = Squaring(direct.store, 40), []
    work(task, job, lambda run: run.ok >= 10 and direct.cancel(job))
    before = len(task.squares)
    assert direct.run_summary(job).state == "cancelled" and 10 <= before < 40

    reopen(direct, job, concurrency=8, timeout=None)
    work(task, job, lambda run: counts.append(run.ok))
    assert task.squares == {n: n**2 for n in range(40)}
    assert direct.run_summary(job).state == "done"
    assert counts == sorted(counts) and counts[-1] == 40 - before
    with pytest.raises(InputError, match="another worker"):
        work(task, job)


def test_an_item_that_was_turned_away_is_done_after_the_pause(direct, job):
    turned_away = []

    class Busy(Squaring):
        async def perform(self, n):
            if not turned_away:
                turned_away.append(n)
                raise BusyError("Too busy.", retry_after=0.1)
            return await super().perform(n)

    work(task := Busy(direct.store, 5), job)
    assert turned_away == [0] and sorted(task.squares) == [0, 1, 2, 3, 4]


def test_a_job_stops_when_everything_fails(direct, job):
    class Down(Squaring):
        async def perform(self, n):
            return Outcome((n, None), "unreachable", "No squares today.")

    work(task := Down(direct.store, 100), job)
    run = direct.run_summary(job)
    assert run.state == "stopped" and "No squares today." in run.note and len(task.squares) < 10


@pytest.mark.parametrize("step", ["begin", "perform"])
def test_a_bug_in_a_task_stops_the_job_and_points_to_the_debug_log(direct, job, step):
    task = Squaring(direct.store, 5)
    setattr(task, step, lambda _: {}["a private word"])
    with pytest.raises(KeyError):
        work(task, job)
    run = direct.run_summary(job)
    assert run.state == "stopped" and "KeyError" in run.note and "EVALCORE_DEBUG_LOG" in run.note
    assert "private" not in run.note
