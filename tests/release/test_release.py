"""``release`` as its owner meets it."""

import json
import shutil
import stat

import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

from release.clinic import MARKUP, RARE, clinic
from synthparity import InputError, Policy, Spec, audit, read_table, release, remake
from synthparity.api import releasing
from synthparity.auditing.release.record import file_hash
from synthparity.cli import run

SEED = 987654321987654321
# With these given, nothing is left to search.
FIXED = Spec(method="ctree", ctree_minbucket=20, smoothing="", visit_sequence=list(clinic(1)))
SHARED = ["README.txt", "codebook.txt", "synthetic.csv"]


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "clinic.csv"
    clinic().to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def passed(data):
    out = data.parent / "out"
    assert run(["release", str(data), "--seed", str(SEED), "--no-umap", "--out", str(out)]) == 0
    return out


@pytest.fixture
def owner(passed, tmp_path):
    return shutil.copytree(passed / "owner", tmp_path / "kept")


@pytest.fixture(scope="module")
def doubtful(data):
    """A limit inside the attack's interval can be neither met nor ruled out."""
    out = data.parent / "doubtful"
    made = release(data, FIXED, policy=Policy(membership_auc=0.51), seed=SEED, out=out)
    assert (made.verdict, made.tables) == ("review", ())
    return out


def test_the_folder_to_share_holds_nothing_of_the_owners(passed):
    share = contents(passed / "share")
    assert sorted(share) == SHARED
    assert share["README.txt"].startswith(b"SYNTHETIC DATA")
    everything = b"".join(share.values()).decode()
    for secret in (str(SEED)[:-2], RARE, *clinic()["patient_id"]):
        assert secret not in everything


def test_the_codebook_counts_the_synthetic_rows(passed):
    made = read_table(passed / "share/synthetic.csv")
    counts, real = (int((table["town"] == "York").sum()) for table in (made, clinic()))
    assert counts != real
    assert f"York: {counts:,}\n" in (passed / "share/codebook.txt").read_text()


def test_the_owners_folder_is_complete_and_private(passed, data):
    owner = passed / "owner"
    record = json.loads((owner / "release.json").read_text())
    assert record["share"] == {name: file_hash(passed / "share" / name) for name in SHARED}
    assert record["original_file"] == file_hash(data)
    assert {"synthparity", "numpy"} <= set(record["versions"])
    assert set(record["owner"]) == set(contents(owner)) - {"release.json"}
    assert not any(stat.S_IMODE(p.stat().st_mode) & 0o077 for p in (owner, *owner.iterdir()))


def test_the_report_has_no_secret_and_no_markup(passed):
    page, stored = ((passed / name).read_text() for name in ("report.html", "result.json"))
    assert "Risk against utility" in page
    assert MARKUP not in page
    for secret in (str(SEED)[:-2], RARE, "P70000"):
        assert secret not in page + stored


def test_the_choice_is_the_most_useful_clear_candidate(passed):
    candidates = json.loads((passed / "result.json").read_text())["candidates"]
    clear = [entry for entry in candidates if entry["clear"]]
    assert 1 < len(clear) < len(candidates)
    assert min(clear, key=lambda entry: entry["utility_loss"])["audit"] is not None
    assert [entry["audit"] for entry in candidates if entry["chosen"]] == ["pass"]


def test_a_relation_of_the_data_is_found_and_enforced(passed):
    made = read_table(passed / "share/synthetic.csv")
    assert (made["admitted"] <= made["left"]).all()
    assert "`admitted` never exceeds `left`" in (passed / "result.json").read_text()


def test_anyone_with_the_owners_folder_can_repeat_the_audit(passed, data):
    owner = passed / "owner"
    again = audit(
        data, passed / "share/synthetic.csv", spec=owner / "spec.toml", policy=owner / "policy.toml"
    )
    assert again.result["checks"] == json.loads((owner / "result.json").read_text())["checks"]


def test_a_release_is_remade_byte_for_byte(passed, owner, data, tmp_path):
    assert run(["release", str(data), "--remake", str(owner), "--out", str(tmp_path / "new")]) == 0
    assert contents(tmp_path / "new") == contents(passed)


def test_another_table_is_refused(owner, data, tmp_path):
    changed = read_table(data)
    changed.loc[0, "age"] += 1
    with pytest.raises(InputError, match="not the table"):
        remake(changed, owner, out=tmp_path / "new")
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("spec.toml", "seed = ", "seed = 1", "spec.toml is missing or was changed"),
        ("release.json", '"format": 1', '"format": 2', "has format 2"),
        ("release.json", '"share"', "share", "damaged"),
        ("release.json", '"pass"', '"review"', "was changed"),
        ("release.json", '"synthetic.csv": "', '"synthetic.csv": "0', "differ from those audited"),
    ],
)
def test_a_changed_owners_folder_gives_nothing(owner, data, tmp_path, name, old, new, message):
    (owner / name).write_text((owner / name).read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        remake(data, owner, out=tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_an_earlier_release_is_never_replaced(passed, data):
    before = contents(passed)
    assert run(["release", str(data), "--out", str(passed)]) == 2
    assert contents(passed) == before


def test_a_review_shares_nothing_until_it_is_accepted(doubtful, data, tmp_path):
    out = shutil.copytree(doubtful, tmp_path / "out")
    again = ["release", str(data), "--remake", str(out / "owner"), "--out", str(out)]
    audited = json.loads((out / "owner/release.json").read_text())["share"]
    assert run(again) == 3
    assert run([*again, "--accept-review", " "]) == 2
    assert not (out / "share").exists()
    assert run([*again, "--accept-review", f"A. Owner: {MARKUP}"]) == 3
    assert {name: file_hash(out / "share" / name) for name in SHARED} == audited
    for name in ("owner/release.json", "result.json"):
        stored = json.loads((out / name).read_text())
        assert stored["verdict"] == "review"
        assert stored["acceptance"]["reason"] == f"A. Owner: {MARKUP}"
        assert stored["acceptance"]["checks"] == ["membership"]
    page = (out / "report.html").read_text()
    assert "accepted by the owner" in page
    assert MARKUP not in page
    assert "nothing to share" not in page
    assert len(remake(data, out / "owner").tables) == 1


def test_a_fail_says_why_and_cannot_be_accepted(data, tmp_path):
    spec = FIXED.changed(method="cart", options={"cart": {"minbucket": 5}})
    made = release(data, spec, seed=1, accept_review="Me", out=tmp_path)
    assert (made.verdict, made.tables, made.result["acceptance"]) == ("fail", (), None)
    assert "fail    membership" in repr(made)
    assert remake(data, tmp_path / "owner", accept_review="Me", out=tmp_path).tables == ()
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "owner",
        "report.html",
        "result.json",
    ]


def test_the_very_bytes_are_checked(data, tmp_path, monkeypatch):
    """A writer that lets one real row into the file is caught."""
    write = releasing.folders.write_table

    def leaky(frame, path):
        write(frame, path)
        with path.open("a") as file:
            file.write(data.read_text().splitlines()[5] + "\n")

    monkeypatch.setattr(releasing.folders, "write_table", leaky)
    made = release(data, FIXED, seed=1, out=tmp_path)
    assert "identifiers" in [check.name for check in made.checks if check.verdict == "fail"]
    assert not (tmp_path / "share").exists()


def test_several_files_of_another_size_and_type(data, tmp_path):
    made = release(
        data, FIXED.changed(m=2, k=1800), file_type="parquet", seed=1, out=tmp_path / "a"
    )
    assert made.result["rows"]["releases"] == [1800, 1800]
    remake(data, tmp_path / "a/owner", out=tmp_path / "b")
    assert contents(tmp_path / "a/share") == contents(tmp_path / "b/share")
    pd.testing.assert_frame_equal(
        read_table(tmp_path / "b/share/synthetic_2.parquet"), made.tables[1]
    )


def test_the_default_seed_is_long_and_new(data):
    seeds = {release(data, FIXED).spec.seed for _ in range(2)}
    assert len(seeds) == 2
    assert min(seeds) > 2**90


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"spec": Spec(protect=False)}, "always protected"),
        ({"spec": Spec(keep="age")}, "`age` is not synthesized"),
        ({"spec": Spec(method="crat")}, "Unknown method `crat`"),
        ({"target": "il"}, "Did you mean `ill`"),
        ({"keys": ["patient_id"]}, "is an identifier"),
        ({"file_type": "xlsx"}, "Unknown file type"),
        ({"accept_review": True}, "who accepts it and why"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(data, tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        release(data, **arguments, out=tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_too_few_people_are_refused():
    with pytest.raises(InputError, match="fewer than ten people"):
        release(clinic(8))


@pytest.mark.slow
def test_wdbc_gets_a_release_that_is_safe_and_accurate():
    made = release(load_breast_cancer(as_frame=True).frame, target="target", seed=1)
    figures = {check.name: check.figures for check in made.checks}
    assert made.verdict == "pass"
    assert figures["membership"]["value"] <= 0.58
    for score in figures["accuracy"]["scores"]:
        assert score["real"] - score["synthetic"] <= 0.03
