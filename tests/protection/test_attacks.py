"""Real attacks on protected releases, each shown to work on a release without the defence."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import roc_auc_score

from synthparity import Synthesizer, syn

SIZES = [pytest.param(10, 1, id="m=10"), pytest.param(1, 10, id="k=10n")]


def pooled(original, m, times, **arguments):
    return pd.concat(syn(original, m=m, k=times * len(original), seed=1, **arguments).tables)


@pytest.fixture(scope="module")
def wdbc():
    table = load_breast_cancer(as_frame=True).frame.sample(frac=1, random_state=0)
    return table.iloc[:285], table, np.arange(len(table)) < 285


def exact_values(release, people):
    return sum(
        people[name].isin(release[name]) / people[name].map(people[name].value_counts())
        for name in people
    )


def nearest_values(release, people):
    """Looks for a released value unusually close, which undoes noise that is small."""
    score = 0
    for name in people.columns[:-1]:
        gaps = np.abs(people[name].to_numpy()[:, None] - release[name].unique())
        near, far = np.sort(gaps, axis=1)[:, [0, 8]].T
        score -= near / far
    return score


def bumps(release, people):
    """Compares a narrow density with a wide one, which undoes noise by averaging it."""
    score = 0
    for name in people.columns[:-1]:
        shares = (release[name] / people[name].std()).round(3).value_counts(normalize=True)
        gaps = (people[name] / people[name].std()).to_numpy()[:, None] - shares.index.to_numpy()
        narrow, wide = (np.exp(-0.5 * (gaps / h) ** 2) @ shares.values / h for h in (0.03, 0.15))
        score += (narrow + 0.01) / (wide + 0.01)
    return score


@pytest.mark.parametrize(("m", "times"), SIZES)
@pytest.mark.parametrize("attack", [exact_values, nearest_values, bumps])
def test_values_do_not_tell_members_from_others(wdbc, attack, m, times):
    original, people, is_member = wdbc
    raw = pooled(original, m, times, protect=False)
    assert roc_auc_score(is_member, attack(raw, people)) > 0.85
    # One split's AUC has a standard error of 0.024, so several are averaged.
    splits = [np.random.default_rng(seed).permutation(is_member) for seed in range(4)]
    areas = [roc_auc_score(s, attack(pooled(people[s], m, times), people)) for s in splits]
    assert abs(np.mean(areas) - 0.5) < 0.08


def test_fresh_noise_on_each_value_would_not_have_been_enough(wdbc):
    original, people, is_member = wdbc
    raw = pooled(original, 10, 1, protect=False)
    noisy = raw + np.random.default_rng(0).normal(size=raw.shape) * 0.05 * original.std().to_numpy()
    assert roc_auc_score(is_member, bumps(noisy, people)) > 0.7


def test_associations_survive(wdbc):
    original = wdbc[1]
    raw, safe = (pooled(original, 10, 1, protect=protect) for protect in (False, True))
    gaps = [
        (t.corr("spearman") - original.corr("spearman")).abs().mean(axis=None) for t in (raw, safe)
    ]
    assert gaps[1] < gaps[0] + 0.005


def narrow_table(rng, n=1500):
    shares = [0.4, 0.25, 0.15, 0.1, 0.06, 0.04]
    return pd.DataFrame({name: rng.choice(list("abcdef"), n, p=shares) for name in "wxyz"})


def surprising_holes(release, original):
    """Give the real counts of the cells that are empty though the margins predict five rows."""
    margins = [release[name].value_counts(normalize=True) for name in release]
    cells = pd.MultiIndex.from_product([margin.index for margin in margins])
    expected = len(release) * np.prod(np.meshgrid(*margins, indexing="ij"), axis=0).ravel()
    empty = release.value_counts().reindex(cells, fill_value=0) == 0
    return original.value_counts().reindex(cells, fill_value=0)[empty & (expected >= 5)]


@pytest.mark.parametrize(("m", "times"), [*SIZES, (10, 10)])
def test_empty_cells_do_not_mark_unique_people(m, times):
    original = narrow_table(np.random.default_rng(0))
    release = pooled(original, m, times)
    uniques = pd.MultiIndex.from_frame(original.drop_duplicates(keep=False))
    banned = release[~pd.MultiIndex.from_frame(release).isin(uniques)]
    assert (surprising_holes(banned, original) == 1).sum() > 100
    # A tree leaves a few holes of its own, mostly where nobody is. Protection must add none.
    holes = surprising_holes(release, original)
    assert holes.equals(surprising_holes(pooled(original, m, times, protect=False), original))
    assert (holes == 1).sum() <= 0.1 * len(holes)


@pytest.mark.parametrize(("m", "times"), SIZES)
def test_missing_values_do_not_mark_unique_people(m, times):
    """Among ages that three or four people hold on average, the rare ones must not be gaps."""
    rng = np.random.default_rng(0)
    original = pd.DataFrame({f"age{j}": rng.integers(20, 100, 280) for j in range(10)})
    release = pooled(original, m, times)
    inner = np.arange(23, 97)
    held = np.concatenate(
        [original[c].value_counts().reindex(inner, fill_value=0) for c in original]
    )
    seen = np.concatenate([np.isin(inner, release[c]) for c in original])
    assert (held == 1).sum() > 50
    assert not (~seen & (held == 1)).any()


@pytest.mark.parametrize(("m", "times"), SIZES)
def test_a_sparse_value_is_released_as_often_as_one_that_nobody_holds(m, times):
    rng = np.random.default_rng(0)
    original = pd.DataFrame({f"day{j}": rng.integers(0, 1000, 400) for j in range(10)})
    release = pooled(original, m, times)
    inner = np.arange(20, 980)
    held = np.concatenate([np.isin(inner, original[c]) for c in original])
    seen = np.concatenate([np.isin(inner, release[c]) for c in original])
    assert abs(seen[held].mean() - seen[~held].mean()) < 0.04


@pytest.mark.parametrize(("m", "times"), SIZES)
def test_no_lone_extreme_is_reached_and_nothing_piles_up_at_the_limit(wdbc, m, times):
    original = wdbc[0].iloc[:, :-1]
    release = pooled(original, m, times)
    for name, cells in original.items():
        for sign in (1, -1):
            real, released = np.sort(sign * cells), sign * release[name]
            if real[-1] != real[-3]:
                assert released.max() <= real[-3]
                assert (released == released.max()).mean() < 4 / len(original)


def test_the_size_of_an_outlier_changes_nothing():
    rng = np.random.default_rng(0)
    original = pd.DataFrame(rng.normal(size=(200, 2)).round(3), columns=["a", "b"])
    releases = []
    for outlier in (9.0, 1e6):
        original.loc[:1, "b"] = outlier
        releases.append(syn(original, seed=1).tables[0])
    pd.testing.assert_frame_equal(*releases)


def test_more_releases_and_seeds_show_no_further_values(wdbc):
    """There is nothing to average: every release draws from one set of moved values."""
    original = wdbc[0].iloc[:, :3]
    first = Synthesizer().fit(original).sample(30 * len(original), seed=1)
    second = Synthesizer().fit(original).sample(seed=2)
    assert all(second[name].isin(first[name]).all() for name in original)
