"""Every part of R's `syn()` has a case, a planted fault, a place in a file and in the manual."""

import re
from pathlib import Path

import pytest

from synthparity import Spec, Synthesizer, syn
from synthparity.rbridge import evaluate
from synthparity.spec.files import dump_spec
from synthparity.validation.cases import all_cases
from synthparity.validation.faults import all_faults
from validation.recorded import trial_of

RECORDED = {name: case for name, case in all_cases().items() if not case.live_only}
METHODS = {
    *("sample", "cart", "ctree", "survctree", "rf", "bag", "ranger", "nested", "satcat"),
    *("norm", "normrank", "lognorm", "sqrtnorm", "cubertnorm", "pmm", "logreg", "polyreg", "polr"),
    *("catall", "ipf", "constant", "collinear", "dropped", "~", ""),
}
# These change no model, or R has none of them.
NOT_COMPARED = {"m", "seed", "maxfaclevels", "redraw", "protect", "keep", "columns", "read"}
FAULTED = sorted({fault.case for fault in all_faults().values()})


def test_r_ran_every_method_in_a_case_that_has_a_planted_fault():
    plans = (trial_of(name).reference.plan for name in FAULTED)
    used = {re.sub("~.*", "~", column.method) for plan in plans for column in plan.columns}
    assert METHODS - used == set()


def test_every_setting_is_changed_in_a_case_that_has_a_planted_fault():
    changed = {key for n in FAULTED for key in RECORDED[n].spec.model_dump(exclude_defaults=True)}
    assert Spec.model_fields.keys() - changed == NOT_COMPARED


@pytest.mark.parametrize("name", RECORDED)
def test_a_spec_file_gives_the_same_table(name, tmp_path):
    table, spec = RECORDED[name].load(), RECORDED[name].spec.changed(seed=1, protect=False)
    (tmp_path / "spec.toml").write_text(dump_spec(spec))
    from_file = Synthesizer(tmp_path / "spec.toml").fit(table).sample()
    assert from_file.equals(syn(table, spec).tables[0])


@pytest.mark.live
def test_the_manual_maps_every_argument_of_r():
    page = (Path(__file__).parents[2] / "docs" / "from-r.md").read_text()
    mapped = " ".join(re.findall(r"^\| (.*?) \|", page, re.MULTILINE))
    arguments = evaluate("union(names(formals(syn)), names(formals(syn.strata)))")
    assert len(arguments) > 25
    assert [name for name in arguments if f"`{name}`" not in mapped] == []
