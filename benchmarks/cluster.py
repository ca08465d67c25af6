"""The wrapper search on Dask, with a scheduler and workers that are processes on loopback.

python benchmarks/cluster.py           measures two workers against one local process
python benchmarks/cluster.py --project replays a paper-size search on 100 workers that sleep for each batch
"""

import argparse
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
from distributed import Client

from pymdl.bridges.workers import Workers
from pymdl.datasets import Cohort, simulate_paper_size, simulate_studies
from pymdl.multiclass.choosing import Search
from pymdl.multiclass.classifiers import CLASSIFIERS, GRIDS
from pymdl.multiclass.schedule import step_seconds
from pymdl.multiclass.scoring import Scorer
from pymdl.runs import Journal

REPLAY_SECONDS = 35
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def cluster(processes: int, threads: int) -> Iterator[Client]:
    with tempfile.TemporaryDirectory() as folder:
        file = str(Path(folder, "scheduler.json"))
        worker = ["worker", "--nthreads", str(threads), "--no-nanny", "--local-directory", folder]
        started = [
            subprocess.Popen(
                [sys.executable, "-m", "dask", *words, "--scheduler-file", file, *LOOPBACK],
                stderr=subprocess.DEVNULL,
            )
            for words in [["scheduler", "--port", "0"], *[worker] * processes]
        ]
        try:
            with Client(scheduler_file=file) as client:
                client.wait_for_workers(processes)
                yield client
        finally:
            for process in started:
                process.kill()
                process.wait()


def searches(scorer: Scorer, cohort: Cohort, classifiers: list[str]) -> list[Search]:
    sick = cohort.metadata["label"] != "control"
    table, labels = cohort.table[sick].iloc[:, :199], cohort.metadata["label"][sick]
    shares = table.div(table.sum(axis=1), axis=0)
    cases = scorer.cases("genus", shares, labels, sorted(set(labels)), None, [1])
    return [
        Search(cases, GRIDS[name][len(GRIDS[name]) // 2], direction, cases.all_taxa, 1, "fast")
        for name in classifiers
        for direction in ("fs", "be")
    ]


def cpu_seconds() -> float:
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(process.cpu_times()[:4]) for process in family)


def sample_steps(scorer: Scorer, tasks: list[Search], stride: int) -> list[list[list[int]]]:
    """The scores of one step in every `stride` of each search, in the study's batches; LMT does not race."""

    def walk(task: Search) -> list[list[int]]:
        scores = []
        for done in range(len(task.taxa))[stride // 2 :: stride]:
            subset = task.taxa[: done if task.direction == "fs" else len(task.taxa) - done]
            candidates = task.taxa[done:] if task.direction == "fs" else subset
            scores.append(scorer.step(task.cases, task.setting, 1, "fast", subset, candidates))
        return scores

    return list(scorer.workers.overlap(walk, tasks))


def timed(cohort: Cohort, jobs: int, client: Client | None = None) -> tuple[float, float, list]:
    with Workers("java", jobs, client) as workers:
        scorer = Scorer(workers, Journal(), print)
        tasks = searches(scorer, cohort, ["LogitBoost"])
        taxa = len(tasks[0].taxa)
        sample_steps(
            scorer, [replace(task, taxa=task.taxa[: taxa // 4]) for task in tasks], taxa // 4
        )  # warm up
        wall, cpu = time.perf_counter(), cpu_seconds()
        scores = sample_steps(scorer, tasks, taxa // 2)
        return time.perf_counter() - wall, cpu_seconds() - cpu, scores


def measure(cohort: Cohort) -> None:
    runs = {"1 local worker": timed(cohort, 1), "2 local workers": timed(cohort, 2)}
    with cluster(2, 1) as client:
        runs["2 Dask workers"] = timed(cohort, 2, client)
    alone, _, scores = runs["1 local worker"]
    print("Two steps each of FS and BE with LogitBoost, on warm workers")
    for name, (wall, cpu, found) in runs.items():
        assert found == scores, f"{name} found other scores"
        print(f"{name:16} {wall:6.1f} s, {cpu:6.1f} CPU-s, efficiency {alone / wall / int(name[0]):.0%}")


class Sleepers(Workers):
    """Each batch sleeps for as long as Weka would compute."""

    per_candidate: dict[tuple[str, bool, int], float]
    naps: list[float]

    def map(self, function, tasks):
        waiting, answers = [], []
        for problem, fold, classifier, _, subset, candidates, _ in tasks:
            cost = self.per_candidate.get((classifier, candidates[0] not in subset, len(subset)), 0)
            self.naps.append(nap := cost * len(candidates))
            waiting.append(self.submit(time.sleep, nap))
            answers.append(np.zeros((len(candidates), len(problem.value.splits[fold][1]))))
        return (nap.result() or answer for nap, answer in zip(waiting, answers, strict=True))


def project(size: int, cohort: Cohort) -> None:
    costs, work = {}, 0.0
    with Workers("java", 1) as java:
        scorer = Scorer(java, Journal(), print)
        tasks = searches(scorer, cohort, list(CLASSIFIERS))
        for task in tasks:
            forward = task.direction == "fs"
            for taxa, seconds in step_seconds(scorer, task).items():
                fits = (len(task.taxa) - taxa if forward else taxa) * task.cases.folds
                costs[task.setting.classifier, forward, taxa] = seconds / fits
                work += seconds
    print(f"{len(tasks)} searches of {len(tasks[0].taxa)} taxa: {work:.0f} CPU-s by timed probes")
    stride = math.ceil(work / size / REPLAY_SECONDS)
    with cluster(1, size) as client, Sleepers("python", scheduler=client) as workers:
        workers.per_candidate, workers.naps = costs, []
        for nap in [workers.submit(time.sleep, 2) for _ in range(size)]:
            nap.result()
        began, cpu = time.perf_counter(), cpu_seconds()
        sample_steps(Scorer(workers, Journal(), print), tasks, stride)
        wall, cpu = time.perf_counter() - began, cpu_seconds() - cpu
    efficiency, batches = sum(workers.naps) / wall / size, len(workers.naps)
    print(f"One step in {stride} replayed: {batches} batches, {1000 * cpu / batches:.1f} CPU-ms each in Dask")
    print(f"Projection for {size} workers: efficiency {efficiency:.0%}, {work / size / efficiency:.0f} s")


if __name__ == "__main__":
    os.environ["PYMDL_QUIET"] = "1"
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--project", type=int, nargs="?", const=100, metavar="WORKERS")
    parser.add_argument("--small", action="store_true", help="a tiny cohort, only to try the script")
    arguments = parser.parse_args()
    cohort = simulate_studies(2, genera=8) if arguments.small else simulate_paper_size()
    project(arguments.project, cohort) if arguments.project else measure(cohort)
