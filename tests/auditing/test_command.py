"""The command, its policy file, and input that cannot be audited."""

import json
from functools import partial

import pytest

from auditing.clinic import clinic, judged
from synthparity import InputError, Policy, audit, write_table
from synthparity.auditing.policy import as_policy
from synthparity.cli import run

SMALL = clinic(200, ids=True)


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(("real", "holdout", "good")):
        write_table(clinic(seed=seed), f"{name}.csv")
    return lambda line: run(["audit", *line.split()])


def test_exit_status_and_files(command, tmp_path, capsys):
    given = "--holdout holdout.csv --target died --keys age,sex --no-umap"
    assert command(f"real.csv good.csv {given} --junit j.xml") == 0
    assert "audit: PASS" in capsys.readouterr().out
    result = json.loads((tmp_path / "audit/result.json").read_text())
    assert (result["format"], result["keys"], result["umap"]) == (1, ["age", "sex"], None)
    assert {c["family"] for c in result["checks"]} == {"validity", "utility", "disclosure"}
    assert (tmp_path / "j.xml").exists()
    assert command(f"real.csv good.csv real.csv {given} --baseline audit/result.json --out b") == 1
    assert command("real.csv good.csv --no-umap --out c") == 3
    assert command("real.csv --no-umap --out d") == 2
    assert command(f"real.csv good.csv {given} --baseline audit/result.json") == 2
    assert not (tmp_path / "d").exists()


def test_the_verdict_is_out_before_umap_and_survives_it(command, tmp_path, capsys, monkeypatch):
    seen = []

    def broken(_):
        seen.extend([capsys.readouterr().out, (tmp_path / "audit/result.json").read_text()])
        raise MemoryError

    monkeypatch.setattr("synthparity.api.auditing.umap_density", broken)
    assert command("real.csv good.csv") == 3
    assert "audit: REVIEW" in seen[0]
    assert json.loads(seen[1])["verdict"] == "review"
    assert "no map" in capsys.readouterr().err


@pytest.mark.slow
def test_umap_is_stored_and_drawn_as_a_density():
    outcome = audit(SMALL, clinic(200, 2), umap=True)
    shares = [x for table in outcome.result["umap"]["density"] for row in table for x in row if x]
    assert min(shares) >= 3 / 200
    assert "one map" in outcome.to_html()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("membership_acu = 0.6", "Did you mean `membership_auc`"),
        ("membership_auc = 60", "membership_auc"),
        ("membership_auc = nan", "membership_auc"),
        ("overlap_loss = inf", "overlap_loss"),
        ("near_copies = true", "near_copies"),
        ("near_copies = 1%", "not valid TOML"),
        ("format = 2", "format 2"),
        ("\n", "is empty"),
    ],
)
def test_a_bad_policy_file_is_refused(text, words, tmp_path):
    (path := tmp_path / "policy.toml").write_text(text)
    with pytest.raises(InputError, match=words):
        as_policy(path)


def test_a_policy_file_decides(tmp_path):
    (path := tmp_path / "policy.toml").write_bytes(b"\xef\xbb\xbfmembership_auc = 0.505\r\n")
    assert as_policy(path) == Policy(membership_auc=0.505)
    assert judged(clinic(seed=2), policy=path).verdict == "review"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (partial(audit, SMALL, []), "no synthetic table"),
        (partial(audit, SMALL, SMALL[:0]), "no rows"),
        (partial(audit, SMALL, SMALL.add_prefix("x")), "share no column"),
        (partial(audit, SMALL, SMALL, SMALL.drop(columns="age")), "lacks"),
        (partial(audit, SMALL, SMALL, target="dead"), "Did you mean `died`"),
        (partial(audit, SMALL, SMALL, target="patient_id"), "cannot be predicted"),
        (partial(audit, SMALL, SMALL, keys=["patient_id"]), "identifier"),
        (partial(audit, SMALL, SMALL, keys=[]), "at least one"),
        (partial(audit, SMALL, SMALL.drop(columns="age"), keys="age"), "lacks `age`"),
        (partial(audit, SMALL, SMALL, policy={"exact_copies": 1}), "must be a Policy"),
        (partial(audit, SMALL, SMALL, baseline="nowhere.json"), "no baseline file"),
    ],
)
def test_bad_input_gets_one_clear_error(call, words):
    with pytest.raises(InputError, match=words):
        call()
