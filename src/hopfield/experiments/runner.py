"""Running a design's trials through joblib or on a Dask cluster, and saving them as they come."""

import heapq
import itertools
import warnings
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from typing import Any

import joblib
import numpy as np

from hopfield.core.aliases import Array, FilePath
from hopfield.core.errors import InputError
from hopfield.core.options import whole_number
from hopfield.core.progress import log, progress
from hopfield.experiments.design import Design
from hopfield.experiments.folder import claimed, save_trials, saved_settings, saved_trials
from hopfield.experiments.measurements import Experiment
from hopfield.experiments.measures import Tally
from hopfield.experiments.trials import Setup, Task

_WAVE = 128
_WAVE_WAITED_FOR = 8
_SMALL_JOB = 2**22
"""Below this much work on an `Ensemble`, starting threads takes longer than the trials."""


def run(
    *scan: Any,
    folder: FilePath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Experiment:
    """Run the trials that `folder` does not hold yet. The other arguments make the `Design`."""
    design = Design.checked(*scan, **options)
    jobs = jobs if jobs in (None, -1) else whole_number("jobs", jobs)
    if scheduler is not None:
        # Without the extra this fails, and should do so before a folder is made.
        from hopfield.experiments.cluster import on_cluster
    if folder is not None and (saved := saved_settings(folder)):
        design = design.as_begun(saved)
    ledger = _Ledger(design, folder)
    with ExitStack() as stack:
        if folder is not None:
            stack.enter_context(claimed(folder, design.saved_settings))
            ledger.resume(folder)
        if left := ledger.work_left():
            if scheduler is None:
                results = _on_cores(design, jobs, left, ledger.tasks())
            else:
                results = on_cluster(scheduler, ledger.tasks())
            advance = stack.enter_context(progress("Running trials", left, logged=True))
            stack.callback(_abandon, results)
            for index, trials, outcomes in results:
                advance(ledger.record(index, trials, outcomes))
    result = Experiment(design, ledger.tallies)
    if folder is not None:
        result.save(folder)
    return result


class _Ledger:
    """Which trials are done, what they came to, and which are left."""

    def __init__(self, design: Design, folder: FilePath | None) -> None:
        self.design, self.folder = design, folder
        ends = list(itertools.accumulate((len(s.conditions) for s in design.setups), initial=0))
        self.rows = list(itertools.starmap(range, itertools.pairwise(ends)))
        self.tallies = [Tally(setup.measures) for setup in design.setups for _ in setup.conditions]

    def resume(self, folder: FilePath) -> None:
        samples = {}
        for row, trials, outcomes in saved_trials(folder, self.design.measures.names):
            if row < len(self.tallies) and trials[0] < self.design.trials:
                self.tallies[row].add(trials, outcomes)
                samples[row] = trials, outcomes
        if self.design.measures.by_variance and self.work_left():
            raise InputError(
                f"{folder} was begun by release 0.1, whose measure for these patterns is gone; "
                "use a new folder"
            )
        if (saved_settings(folder) or {}).get("fingerprints") and self.work_left():
            self._repeat(samples)
        if done := sum(tally.trials for tally in self.tallies):
            total = len(self.tallies) * self.design.trials
            log.info("%s already holds %s of %s results.", folder, f"{done:,}", f"{total:,}")

    def work_left(self) -> int:
        return sum(
            _work(setup) * (self.design.trials - self.tallies[row].trials)
            for setup, rows in zip(self.design.setups, self.rows, strict=True)
            for row in rows
        )

    def tasks(self) -> Iterator[Task]:
        """All setups advance together, so that the pace so far foretells the time left."""
        design = self.design
        for _, index, trials in heapq.merge(*map(self._blocks, range(len(design.setups)))):
            yield Task(index, design.setups[index], design.source, np.array(trials))

    def record(self, index: int, trials: Array, outcomes: Array) -> int:
        """Count and save a task's results, and return the work that they stand for."""
        fresh = [
            (row, *self.tallies[row].add(trials, outcome))
            for row, outcome in zip(self.rows[index], outcomes, strict=True)
        ]
        if self.folder is not None:
            save_trials(self.folder, self.design.measures.names, fresh)
        return _work(self.design.setups[index]) * sum(len(trials) for _, trials, _ in fresh)

    def _repeat(self, samples: dict[int, tuple[Array, Array]]) -> None:
        """A folder from before release 0.3 has no digests, so each setup repeats a trial."""
        for index, (setup, rows) in enumerate(zip(self.design.setups, self.rows, strict=True)):
            if rows[-1] in samples and not setup.model.is_ours:
                trials, saved = samples[rows[-1]]
                *_, again = Task(index, setup, self.design.source, trials)()
                if not np.array_equal(again[-1], saved):
                    raise InputError(
                        f"{self.folder} holds results that your function no longer gives; "
                        "use a new folder, or the same function to go on with that run"
                    )

    def _blocks(self, index: int) -> Iterator[tuple[int, int, list[int]]]:
        total, step = self.design.trials, self.design.setups[index].block_size(self.design.source)
        tallies = [self.tallies[row] for row in self.rows[index]]
        for start in range(0, total, step):
            block = range(start, min(start + step, total))
            if trials := sorted(set().union(*(tally.lacking(block) for tally in tallies))):
                yield start, index, trials


def _work(setup: Setup) -> int:
    """Roughly the cost of one trial under one condition."""
    return setup.size * (setup.count + 128) * setup.probes


def _on_cores(
    design: Design, jobs: int | None, work: int, tasks: Iterator[Task]
) -> Generator[Any, None, None]:
    """Ensembles run outside the GIL, so threads do; other trials may be mostly Python.

    A back end or number of jobs that the user set with `joblib.parallel_config` comes first.
    """
    compiled = all(setup.runs_at_once(design.source) for setup in design.setups)
    usual = None if compiled and work < _SMALL_JOB else -1
    jobs = jobs or joblib.parallel.get_active_backend()[1] or usual
    prefer = "threads" if compiled else "processes"
    wave, return_as = _WAVE, "generator_unordered"
    if not joblib.parallel.get_active_backend(prefer)[0].supports_return_generator:
        # The "multiprocessing" back end returns a whole wave at once, and pickles no lambda.
        wave, return_as = _WAVE_WAITED_FOR, "list"
        tasks = (joblib.wrap_non_picklable_objects(task, keep_wrapper=False) for task in tasks)
    with joblib.Parallel(jobs, prefer=prefer, return_as=return_as) as pool:
        # joblib hands out tasks however many results lie unread, so it gets them in waves.
        for first in tasks:
            rest = itertools.islice(tasks, wave * joblib.effective_n_jobs(jobs))
            yield from pool((task, (), {}) for task in itertools.chain([first], rest))


def _abandon(results: Generator[Any, None, None]) -> None:
    """Stop any trials that still run, without joblib's warning that they were wasted."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        results.close()
