"""Tries the audit on your tables: real samples must pass, and known bad releases must fail.

    python benchmarks/audit_trials.py real bad baseline --table data.csv:TARGET --table ...
    python benchmarks/audit_trials.py cart --table wdbc.csv:diagnosis     (needs R)
    python benchmarks/audit_trials.py speed

Each table is split at random into an original, a holdout and a third real sample.
"""

import argparse
import resource
import time
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
from tables import mixed

from synthparity import audit, read_table, syn
from synthparity.api.outcome import Outcome
from synthparity.table import infer_schema

Frame = pd.DataFrame


def parts(data: Frame, rows: int, seed: int) -> list[Frame]:
    """Give three disjoint samples, each in the table's own order."""
    size = min(rows, len(data) // 3)
    order = np.random.default_rng(seed).permutation(len(data))[: 3 * size].reshape(3, size)
    return [data.iloc[np.sort(own)].reset_index(drop=True) for own in order]


def offered(sample: Frame, hidden: list[str]) -> Frame:
    """Make a real sample a release: without identifiers, or labels that it does not use."""
    unused = {
        name: cells.cat.remove_unused_categories()
        for name, cells in sample.select_dtypes("category").items()
    }
    return sample.assign(**unused).drop(columns=hidden)


def identifiers(data: Frame) -> list[str]:
    return [c.name for c in infer_schema(data) if c.kind in ("identifier", "text")]


def measurements(data: Frame) -> list[str]:
    """Name the numeric columns that are mostly present, those with most values first."""
    numbers = data.drop(columns=identifiers(data)).select_dtypes("number")
    counts = numbers.loc[:, numbers.notna().mean() > 0.8].nunique()
    return list(counts[counts > 10].sort_values(ascending=False, kind="stable").index)


def named(outcome: Outcome, verdict: str) -> list[str]:
    return [check.name for check in outcome.checks if check.verdict == verdict]


def flipped(good: Frame) -> Frame:
    """Reverse the ranks of the number that is most strongly tied to another column."""
    numbers = measurements(good)
    few = [name for name, cells in good.items() if cells.nunique() <= 10]
    terms = pd.get_dummies(good[[*numbers, *few]], columns=few).rank()
    name = terms.corr()[numbers].abs().replace(1, 0).max().idxmax()
    cells = good[name].dropna().sort_values(kind="stable")
    return good.assign(**{name: pd.Series(cells.to_numpy()[::-1], cells.index)})


def without_category(original: Frame, good: Frame) -> Frame:
    """Relabel the rarest category of which ten or more rows are expected."""
    labelled = original.drop(columns=identifiers(original)).select_dtypes(exclude="number")
    _, name, label = min(
        (count, name, label)
        for name, cells in labelled.items()
        for label, count in cells.value_counts().iloc[1:].items()
        if count >= 10
    )
    return good.assign(**{name: good[name].mask(good[name] == label, original[name].mode()[0])})


def bad_releases(original: Frame, good: Frame, seed: int) -> Iterator[tuple[str, str, Frame]]:
    """Give each fault, the check that must name it, and a release that has it."""
    rng, n = np.random.default_rng(seed), len(original)
    hidden, numbers = identifiers(original), measurements(original)
    real = original.drop(columns=hidden)
    copy = real.sample(frac=1, random_state=rng, ignore_index=True)
    yield "verbatim copy", "exact_copies", copy
    noisy = {name: copy[name] + rng.normal(0, 0.01 * copy[name].std(), n) for name in numbers}
    yield "copy with 1% noise", "near_copies", copy.assign(**noisy)
    some = round(0.02 * n)
    yield "2% real rows", "exact_copies", pd.concat([good[some:], copy[:some]], ignore_index=True)
    yield "real identifiers", "identifiers", good.assign(**{hidden[0]: original[hidden[0]]})
    yield "column passed through", "passed_through", good.assign(**real[numbers[:1]])
    shuffled = {
        name: cells.sample(frac=1, random_state=rng, ignore_index=True)
        for name, cells in good.items()
    }
    yield "shuffled columns", "correlations", pd.DataFrame(shuffled)
    yield "dropped category", "lost_categories", without_category(original, good)
    yield "flipped association", "correlations", flipped(good)
    yield "change of units", "marginals", good.assign(**(good[numbers[:1]] * 2.54))


def real_samples(data: Frame, target: str, rows: int, seeds: range) -> Iterator[str]:
    verdicts, doubts = Counter(), Counter()
    for seed in seeds:
        original, holdout, third = parts(data, rows, seed)
        outcome = audit(original, offered(third, identifiers(data)), holdout, target=target)
        verdicts[outcome.verdict] += 1
        doubts.update(f"{c.name} {c.verdict}" for c in outcome.checks if c.verdict != "pass")
    yield f"real samples of {len(original):,} rows: {dict(verdicts)} {dict(doubts) or ''}"


def bad_samples(data: Frame, target: str, rows: int, seeds: range) -> Iterator[str]:
    if not identifiers(data):
        data = data.assign(patient_id=[f"P{number:06}" for number in range(len(data))])
    caught = Counter()
    for seed in seeds:
        original, holdout, third = parts(data, rows, seed)
        for fault, check, release in bad_releases(
            original, offered(third, identifiers(data)), seed
        ):
            caught[fault] += check in named(audit(original, release, holdout), "fail")
    yield from (f"{fault}: failed and named in {n} of {len(seeds)}" for fault, n in caught.items())


def r_cart(data: Frame, target: str, rows: int, seeds: range) -> Iterator[str]:
    data = data.drop(columns=identifiers(data)).dropna(axis=1, how="all")
    areas, caught = [], 0
    for seed in seeds:
        holdout = data.sample(frac=0.2, random_state=seed)
        original = data.drop(holdout.index).reset_index(drop=True)
        made = syn(original, engine="r", protect=False, seed=seed).tables
        outcome = audit(original, made, holdout, target=target)
        caught += "membership" in named(outcome, "fail")
        areas += [c.figures["value"] for c in outcome.checks if c.name == "membership"]
    yield f"R's CART: membership failed in {caught} of {len(seeds)}, AUC {min(areas):.2f} or more"


def baseline_gate(data: Frame, target: str, rows: int, seeds: range) -> Iterator[str]:
    trials = len(seeds)
    original, holdout, _ = parts(data, rows, seeds[0])
    first, *others = syn(original, m=trials + 5, seed=seeds[0]).tables
    numbers, some = measurements(original), len(original) // 10
    half = first[numbers[0]].iloc[: len(first) // 2]
    faults = {
        "shift of half an SD": first.assign(**first[numbers[:1]] + first[numbers[0]].std() / 2),
        "a tenth of a column lost": first.assign(**{half.name: first[half.name][some:]}),
        "flipped association": flipped(first),
        "10% real rows": pd.concat([first[some:], original[:some]], ignore_index=True),
        "independent columns": syn(original, method="sample", seed=0).tables[0],
    }
    for what, accepted in (("one release", [first]), ("five releases", [first, *others[trials:]])):
        baseline = audit(original, accepted, holdout, target=target)

        def trips(release: Frame, baseline: Outcome = baseline) -> bool:
            outcome = audit(original, release, holdout, target=target, baseline=baseline)
            return "baseline" not in named(outcome, "pass")

        quiet = trials - sum(map(trips, others[:trials]))
        missed = [fault for fault, release in faults.items() if not trips(release)]
        yield (
            f"baseline of {what}: quiet for {quiet} of {trials} seeds; tripped on "
            f"{len(faults) - len(missed)} of {len(faults)} faults {missed or ''}"
        )


def speed() -> Iterator[str]:
    for rows, columns in ((500, 20), (5000, 35), (100_000, 20)):  # The first warms up.
        original, holdout, third = parts(mixed(3 * rows, columns), rows, 0)
        release = pd.concat([third[1:], original[-1:]], ignore_index=True)
        wall, cpu = time.perf_counter(), time.process_time()
        outcome = audit(original, release, holdout, target=original.columns[-1])
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        copies = next(c.figures["value"] for c in outcome.checks if c.name == "exact_copies")
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        yield (
            f"{rows:,} x {columns}, simulated: {wall:.1f} s ({cpu:.1f} s of CPU), peak "
            f"{peak:.2f} GB; found {copies} of 1 planted copy; not passed: "
            f"{named(outcome, 'fail') + named(outcome, 'review')}"
        )


TRIALS = {"real": real_samples, "bad": bad_samples, "cart": r_cart, "baseline": baseline_gate}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kinds", nargs="+", choices=[*TRIALS, "speed"])
    parser.add_argument("--table", action="append", default=[], metavar="FILE:TARGET")
    parser.add_argument("--rows", type=int, default=1500, help="rows in each part, at most")
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.trials)
    for path, _, target in (table.rpartition(":") for table in given.table):
        data = read_table(path)
        for kind in (kind for kind in given.kinds if kind in TRIALS):
            for line in TRIALS[kind](data, target, given.rows, seeds):
                print(f"{path.rpartition('/')[2]}: {line}", flush=True)
    for line in speed() if "speed" in given.kinds else ():
        print(line, flush=True)


if __name__ == "__main__":
    main()
