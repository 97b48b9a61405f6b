"""What the benchmark times. In the code, ``d``, ``s`` and ``h`` are the original, a synthetic table
and a holdout."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sides import Side

import synthparity

MIXED, PAIR = "mixed:10000", "pair:10000:20"
_NO_CV = "R, no cross-validation"
_PATIENCE = 25  # Seconds, where the other side may take hours
_KEYS = ["f1", "f3", "f5", "f7"]
_METADATA = (
    "meta = {'tables': {'t': {'columns': {c: {'sdtype': 'categorical' if d[c].dtype == 'category'"
    " else 'numerical'} for c in d}}}}; d, s, h = (t.astype({c: object for c in"
    " t.select_dtypes('category')}) for t in (d, s, h))"
)


@dataclass(frozen=True)
class Job:
    """Some sides that do the same work on one table; see ``tables.write`` for its name."""

    group: str
    name: str
    table: str
    sides: tuple[Side, ...]
    grown_from: str = ""


def all_jobs(files: Sequence[Path]) -> list[Job]:
    """Give every job, with reading and ``cart`` for each of ``files`` too."""
    return [*_cart(files), *_methods(), *_measures(), *_audits(), *_files(files), *_commands()]


def _ours(code: str, setup: str = "") -> Side:
    used = [name for name in synthparity.__all__ if f"{name}(" in code + setup]
    return Side("ours", code, "".join(f"from synthparity import {name}; " for name in used) + setup)


def _r_syn(arguments: str = "", goal: float | None = None, who: str = "R", **more: float) -> Side:
    given = ", ".join(filter(None, ["d", arguments, "seed = 1, print.flag = FALSE"]))
    return Side(who, f"syn({given})", goal=goal, **more)


def _in_r(words: Sequence[str]) -> str:
    return "c(" + ", ".join(f'"{word}"' for word in words) + ")"


def _cart(files: Sequence[Path]) -> Iterator[Job]:
    def peer(goal: float | None = None) -> Side:
        code = "Synthesiser(random_seed=1).fit(d).generate()"
        # It stops on a gap in a categorical column, so such gaps become a category.
        filled = "{c: d[c].cat.add_categories('?').fillna('?') for c in d.select_dtypes('category')"
        setup = f"from synthpop import Synthesiser; d = d.assign(**{filled} if d[c].hasnans}})"
        return Side("synthpop-py", code, setup, goal)

    def job(name: str, table: str, *others: Side, arguments: str = "", grown: str = "") -> Job:
        return Job("cart", name, table, (_ours(f"syn(d, seed=1{arguments})"), *others), grown)

    no_cv, usual = _r_syn("cart.xval = 0", who=_NO_CV), "10,000 x 20 mixed"
    yield job(
        "WDBC, unprotected", "wdbc", _r_syn(goal=30), no_cv, peer(), arguments=", protect=False"
    )
    yield job("WDBC", "wdbc", _r_syn(), no_cv, peer())
    yield job(usual, MIXED, _r_syn(goal=80), no_cv, peer(30))
    yield job(
        "10,000 x 20, m = 10",
        MIXED,
        _r_syn("m = 10", 250, deadline=3 * _PATIENCE),
        arguments=", m=10",
    )
    large = "100,000 x 20 mixed"
    yield job(
        large, "mixed:100000", _r_syn(goal=200, deadline=10 * _PATIENCE), peer(20), grown=usual
    )
    yield job("1,000,000 x 20 mixed", "mixed:1000000", grown=large)
    yield job("10,000 x 200 mixed", "mixed:10000:200", grown=usual)
    yield job("10,000 x 3 mixed", "mixed:10000:3", _r_syn(), peer())
    for kind in ("numeric", "categorical", "gappy"):
        yield job(f"10,000 x 20 {kind}", f"{kind}:10000", _r_syn(), peer())
    yield job("a factor of 20 levels", "levels:10000:20")
    yield job("a factor of 200 levels", "levels:10000:200", peer(), grown="a factor of 20 levels")
    yield job("SD2011, 5,000 x 35", "sd2011", _r_syn(deadline=_PATIENCE), peer(10))
    yield job("RAND HIE, 20,190 x 10", "randhie", _r_syn(), peer())
    for file in files:
        yield job(file.name, str(file.resolve()), _r_syn(deadline=_PATIENCE), peer())


def _methods() -> Iterator[Job]:
    """A method takes the columns that it suits, and the rest are sampled."""

    def job(
        name: str,
        table: str,
        method: str | list[str],
        ours: str = "",
        r: str = "",
        deadline: float = _PATIENCE,
    ) -> Job:
        theirs = f"method = {_in_r([method] if isinstance(method, str) else method)}"
        goal = 1 if table.startswith("wdbc") else 10
        r_side = _r_syn(", ".join(filter(None, [theirs, r])), goal, deadline=deadline)
        return Job(
            "Methods", name, table, (_ours(f"syn(d, method={method!r}, seed=1{ours})"), r_side)
        )

    def on(method: str, columns: Sequence[int], width: int = 20) -> list[str]:
        return [method if j in columns else "sample" for j in range(width)]

    proper = (", proper=True", "proper = TRUE")
    for method in ("sample", "ctree", "rf", "bag", "parametric"):
        yield job(method, MIXED, method)
    yield job("ranger", MIXED, "ranger", deadline=20 * _PATIENCE)
    yield job("cart, proper", MIXED, "cart", *proper)
    event = (", event={'time': 'event'}", 'event = list(time = "event")')
    yield job("survctree", "survival:10000", on("survctree", [19]), *event)
    for method in ("norm", "normrank", "lognorm", "sqrtnorm", "cubertnorm"):
        yield job(method, "positive:10000", on(method, range(2, 20, 2)))
    yield job("pmm, proper, on numbers", "numeric:10000", "pmm", *proper)
    yield job("logreg", MIXED, on("logreg", [1, 15]))
    several = [j for j in range(3, 20, 2) if j != 15]
    yield job("polyreg", MIXED, on("polyreg", several))
    yield job("polr", "ordered:10000", on("polr", several))
    for method in ("catall", "ipf"):
        yield job(method, "factors-first:10000", on(method, range(6)))
    yield job("satcat", "factors-first:10000", on("satcat", range(1, 4)))
    yield job("nested", "factors-first:10000", ["sample", "nested.f1", *["sample"] * 18])

    for method in ("sample", "ctree", "rf", "bag", "ranger", "parametric"):
        yield job(f"{method} on WDBC", "wdbc", method)
    for method in ("norm", "normrank", "lognorm", "sqrtnorm", "cubertnorm"):
        yield job(f"{method} on WDBC", "wdbc", on(method, range(1, 31), 31))
    yield job("pmm, proper, on WDBC's numbers", "wdbc-numbers", "pmm", *proper)
    for method, columns in (
        ("survctree", [30]),
        ("logreg", [4]),
        ("polyreg", range(1, 4)),
        ("polr", range(1, 4)),
        ("catall", range(5)),
        ("ipf", range(5)),
        ("satcat", [1]),  # With groups of one person, R stops (B9).
        ("nested.mean_radius", [1]),
    ):
        name = f"{method.partition('.')[0]} on WDBC, grouped"
        yield job(name, "wdbc-grouped", on(method, columns, 31))


def _measures() -> Iterator[Job]:
    def job(name: str, ours: str, r: str, goal: float = 10) -> Job:
        # R's functions take its own result object, which is given our synthetic table.
        setup = 'o <- syn(d, method = "sample", print.flag = FALSE); o$syn <- s; pdf(NULL)'
        return Job("Measures", name, PAIR, (_ours(ours), Side("R", r, setup, goal, 2 * _PATIENCE)))

    keys, quiet = _in_r(_KEYS), "print.flag = FALSE"
    yield job("compare", "compare(d, s)", f"compare(o, d, plot = FALSE, {quiet})")
    yield job("utility_tab", f"utility_tab(d, s, {_KEYS})", f"utility.tab(o, d, {keys}, {quiet})")
    yield job("utility_tables", "utility_tables(d, s)", f"utility.tables(o, d, {quiet})", 50)
    yield job("utility_gen, cart", "utility_gen(d, s)", f"utility.gen(o, d, {quiet})", 30)
    yield job(
        "utility_gen, logit",
        "utility_gen(d, s, 'logit', maxorder=0)",
        f'utility.gen(o, d, method = "logit", maxorder = 0, {quiet})',
    )
    yield job("replicated_uniques", "replicated_uniques(d, s)", "replicated.uniques(o, d)")
    yield job(
        "disclosure",
        f"disclosure(d, s, {_KEYS}, 'f9')",
        f'disclosure(o, d, {keys}, "f9", {quiet})',
    )
    yield job(
        "multi_disclosure",
        f"multi_disclosure(d, s, {_KEYS}, ['f9', 'f11', 'f13'])",
        f'multi.disclosure(o, d, {keys}, c("f9", "f11", "f13"), {quiet})',
    )
    yield job(
        "sdc",
        "sdc(d, s, rm_replicated_uniques=True)",
        "sdc(o, d, keys = names(d), rm.replicated.uniques = TRUE)",
    )
    terms = "x2 + x4 + x6 + x8 + f5 + f7 + f9"
    for fit, response, more in (
        ("lm", "x0", ""),
        ("glm", "f1", ', family = "binomial"'),
        ("multinom", "f11", ""),
    ):
        yield job(
            f"{fit}_synds and compare_fit",
            f"compare_fit(d, {fit}_synds('{response} ~ {terms}', s))",
            f"compare({fit}.synds({response} ~ {terms}, data = o{more}), d)",
        )
    yield job(
        "polr_synds and compare_fit",
        f"compare_fit(d, polr_synds('f11 ~ {terms}', s))",
        f"compare(polr.synds(f11 ~ {terms}, data = o), d)",
    )
    yield Job("Measures", "paper_standard", PAIR, (_ours("paper_standard(d, s)"),))


def _audits() -> Iterator[Job]:
    nearest = _ours(
        "o, r, u = align(encode(d), [s, h]); space = Space(o); points = space(r);"
        " [Index(space(t)).nearest(points) for t in (o, u)]",
        "from synthparity.table import align, encode;"
        " from synthparity.measures.nearest import Index, Space",
    )
    overfitting = Side(
        "SDMetrics",
        "DCROverfittingProtection.compute_breakdown(d, s, h, meta, 't')",
        f"from sdmetrics.single_table import DCROverfittingProtection; {_METADATA}",
        goal=20,
        deadline=2 * _PATIENCE,
    )
    reports = Side(
        "SDMetrics",
        "[report().generate({'t': d}, {'t': s}, meta, verbose=False)"
        " for report in (DiagnosticReport, QualityReport)]; " + str(overfitting.code),
        f"from sdmetrics.reports import DiagnosticReport, QualityReport; {overfitting.setup}",
        goal=10,
        deadline=2 * _PATIENCE,
    )
    audit = _ours("audit(d, s, h, target='f1')")
    yield Job("Audits", "nearest records, 2,000 x 20", "pair:2000:20", (nearest, overfitting))
    yield Job("Audits", "nearest records, 10,000 x 20", PAIR, (nearest,))
    yield Job("Audits", "audit, 2,000 x 20", "pair:2000:20", (audit, reports))
    yield Job("Audits", "audit, 5,000 x 35", "pair:5000:35", (audit,))
    yield Job("Audits", (usual := "audit, 10,000 x 20"), PAIR, (audit,))
    yield Job("Audits", "audit, 100,000 x 20", "pair:100000:20", (audit,), usual)
    yield Job("Audits", "audit, 10,000 x 200", "pair:10000:200", (audit,), usual)
    yield Job("Audits", "audit, a factor of 200 levels", "pair:10000:20:200", (audit,), usual)


def _files(files: Sequence[Path]) -> Iterator[Job]:
    pandas = Side("pandas", "pandas.read_csv('original.csv')", "import pandas", goal=0.5)
    read = _ours("read_table('original.csv')")
    yield Job("Files", "read .csv, 1,000,000 x 20", "mixed:1000000", (read, pandas))
    for suffix in ("csv", "csv.gz", "xlsx", "parquet", "sav", "dta"):
        write = f"write_table(d, 'table.{suffix}')"
        yield Job("Files", f"write .{suffix}, 10,000 x 20", MIXED, (_ours(write),))
        read = _ours(f"read_table('table.{suffix}')", write)
        yield Job("Files", f"read .{suffix}, 10,000 x 20", MIXED, (read,))
    for suffix, write in (
        ("xpt", "import pyreadstat; pyreadstat.write_xport(d, 'table.xpt')"),
        ("rds", "import rdata; rdata.write_rds('table.rds', d)"),
    ):
        read = _ours(f"read_table('table.{suffix}')", write)
        yield Job("Files", f"read .{suffix}, 10,000 x 20", MIXED, (read,))
    for file in files:
        read = _ours(f"read_table({str(file.resolve())!r})")
        yield Job("Files", f"read {file.name}", "wdbc", (read,))


def _commands() -> Iterator[Job]:
    def job(name: str, table: str, line: str, *others: Side, grown: str = "") -> Job:
        return Job("Whole processes", name, table, (Side("ours", (*line.split(),)), *others), grown)

    def at_ten_times(name: str, line: str) -> Iterator[Job]:
        usual = f"{name}, 10,000 x 20"
        yield job(usual, MIXED, line)
        yield job(f"{name}, 100,000 x 20", "mixed:100000", line, grown=usual)
        yield job(f"{name}, 10,000 x 200", "mixed:10000:200", line, grown=usual)
        yield job(f"{name}, a factor of 200 levels", "levels:10000:200", line, grown=usual)

    script = (
        "library(synthpop); d <- read.csv('original.csv', stringsAsFactors = TRUE);"
        " write.csv(syn(d, seed = 1, print.flag = FALSE)$syn, 'r.csv')"
    )
    synth, rscript = "synth original.csv --out out.csv", Side("R", ("-e", script), goal=1)
    yield job("--help", "wdbc", "--help")
    yield job("synth, WDBC", "wdbc", synth, rscript)
    first = Side("ours", (*synth.split(),), cold=True)
    yield Job("Whole processes", "synth, WDBC, first run after install", "wdbc", (first,))
    yield job("synth, 10,000 x 20", MIXED, synth, rscript)
    yield job("synth, 1,000,000 x 20", "mixed:1000000", synth)
    yield job((million := "drawing 1 million rows"), MIXED, f"{synth} --rows 1000000")
    yield job("drawing 10 million rows", MIXED, f"{synth} --rows 10000000", grown=million)
    yield job("synth --engine r, WDBC", "wdbc", f"{synth} --engine r")
    yield from at_ten_times("init", "init original.csv")
    yield job("doctor", "wdbc", "doctor")
    yield job("validate", "wdbc", "validate")
    yield job("record --case sample", "wdbc", "record --case sample")
    yield job("drift --case sample", "wdbc", "drift --case sample")
    audit = "audit original.csv synthetic.csv --holdout holdout.csv --target f1 --no-umap"
    yield job("audit of files, 5,000 x 35", "pair:5000:35", audit)
    yield job("release, WDBC", "wdbc", "release original.csv --target diagnosis --no-umap")
    yield from at_ten_times("release", "release original.csv --target f1 --no-umap")
    yield job("paper --no-umap", "wdbc", "paper --no-umap")
