"""Times synthparity beside R synthpop and the Python peers, and prints the tables as Markdown."""

import argparse
import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from jobs import Job, all_jobs
from sides import HERE, Runner, Side, Timing

Timings = Mapping[str, Mapping[str, Timing]]

_START_UP = 5  # Seconds that a stopped side may have spent loading


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression over group/job")
    parser.add_argument("--sides", default="", help="a regular expression over the contenders")
    parser.add_argument("--data", type=Path, nargs="*", default=[], help="more tables to time")
    parser.add_argument(
        "--peers", type=Path, default=Path("build/peers"), help="their environments"
    )
    parser.add_argument("--patience", type=float, default=1200, help="seconds for another side")
    options = parser.parse_args()

    jobs = [j for j in all_jobs(options.data) if re.search(options.only, f"{j.group}/{j.name}")]
    runner = Runner(_r_home(), options.peers.resolve())
    timings: dict[str, dict[str, Timing]] = {}
    with suppress(KeyboardInterrupt), tempfile.TemporaryDirectory() as scratch:
        folders: dict[str, Path] = {}
        for job in jobs:
            if job.table not in folders:
                folder = folders[job.table] = Path(tempfile.mkdtemp(dir=scratch))
                subprocess.run([sys.executable, HERE / "tables.py", job.table, folder], check=True)
            timings[job.name] = {
                side.who: runner.time(_limited(side, options.patience), folders[job.table])
                for side in job.sides
                if side.who == "ours" or re.search(options.sides, side.who)
            }
            print(_row(job, timings, _others([job], timings)), file=sys.stderr, flush=True)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for group, members in groupby((j for j in jobs if j.name in timings), lambda job: job.group):
        print(f"\n### {group}\n", *_table(list(members), timings), sep="\n")


def _limited(side: Side, patience: float) -> Side:
    return side if side.who == "ours" else replace(side, deadline=min(side.deadline, patience))


def _r_home() -> Path:
    ask = "from synthparity.rbridge.locate import r_home; print(r_home())"
    return Path(subprocess.check_output([sys.executable, "-c", ask], text=True).strip())


def _others(jobs: Sequence[Job], timings: Timings) -> list[str]:
    return list(dict.fromkeys(who for job in jobs for who in timings[job.name] if who != "ours"))


def _table(jobs: Sequence[Job], timings: Timings) -> Iterator[str]:
    others = _others(jobs, timings)
    yield "| " + " | ".join(["Job", "Seconds", "Peak MB", *others]) + " |"
    yield "|---" * (3 + len(others)) + "|"
    yield from (_row(job, timings, others) for job in jobs)


def _row(job: Job, timings: Timings, others: Sequence[str]) -> str:
    found, sides = timings[job.name], {side.who: side for side in job.sides}
    ours = found["ours"]
    seconds, memory = ours.problem or _figure(ours.seconds), f"{ours.megabytes:.0f}"
    if job.grown_from in timings and not ours.problem:
        base = timings[job.grown_from]["ours"]
        seconds += f" (grew {_figure(ours.seconds / base.seconds)}x)"
        memory += f" (grew {_figure(ours.megabytes / base.megabytes)}x)"
    ratios = [_ratio(sides[who], found[who], ours) if who in found else "" for who in others]
    return "| " + " | ".join([job.name, seconds, memory, *ratios]) + " |"


def _ratio(side: Side, theirs: Timing, ours: Timing) -> str:
    if ours.problem or theirs.problem == "error":
        return theirs.problem
    if theirs.problem:
        least = (theirs.seconds - _START_UP) / ours.seconds
        return f"over {_figure(least)}x (stopped after {theirs.seconds:.0f} s)"
    ratio = theirs.seconds / ours.seconds
    cell = f"{_figure(ratio)}x ({_figure(theirs.seconds)} s, {theirs.megabytes:.0f} MB)"
    return f"{cell}, **goal {side.goal:g}x missed**" if side.goal and ratio < side.goal else cell


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


if __name__ == "__main__":
    main()
