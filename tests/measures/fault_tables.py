"""For each known difference of the measures, an original and a synthesis that set R's fault off."""

import numpy as np
import pandas as pd


def _people(n=100, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "sex": rng.choice(["f", "m"], n),
            "town": rng.choice(["a", "b", "c"], n),
            "dose": rng.normal(50, 10, n).round(2),
        }
    )


def ordinary():
    return _people(200, 1), _people(200, 2)


def three_sets():
    return _people(200, 1), [_people(200, seed) for seed in (2, 3, 4)]


def rare_number():
    score = [*range(1, 16)] * 4 + [40]
    original = pd.DataFrame({"unit": [f"u{x}" for x in score], "score": np.array(score, float)})
    return original, original.head(60)


def aged_101():
    ages = [*range(20, 70), *range(20, 69), 101]
    original = pd.DataFrame({"sex": ["f"] * 50 + ["m"] * 50, "age": np.array(ages, float)})
    return original, original.head(99)


def exact_copy():
    original = _people().assign(dose=np.arange(100.0, 400, 3))
    return original, original


def two_numbers():
    rng = np.random.default_rng(3)
    original = _people(60).assign(dose=rng.random(60), age=rng.integers(3, size=60) * 10.0)
    return original, original


def spelt_missing():
    original = pd.DataFrame(
        {"job": ["Missing", None, "cook", "cook"], "sex": list("ffff"), "ill": list("yynn")}
    )
    return original, original


def keys_twice():
    original = pd.DataFrame({"unit": np.repeat(list("abcdef"), 2), "ill": list("yn") * 6})
    return original, original


def awkward_columns():
    original = _people().assign(
        **{"target": list("yn") * 50, "home town": list("aabbc") * 20},
        smokes=pd.array([True, False, None, True] * 25, "boolean"),
    )
    return original, original.iloc[::2]


def some_copied():
    original, _ = exact_copy()
    return original, pd.concat(
        [original.head(20), _people(80, 5).assign(dose=np.arange(500.0, 580))], ignore_index=True
    )


def only_copies():
    original, _ = exact_copy()
    return original, original.head(20)


def named_t():
    original = _people(200).assign(t=np.arange(200.0) % 2)
    return original, original.assign(dose=original["dose"] + 100)


def gaps_in_synthesis():
    original = _people(200)[["sex", "dose"]]
    return original, original.assign(dose=original["dose"].mask(np.arange(200) % 2 == 0))


def coded():
    def table(seed, share):
        rng = np.random.default_rng(seed)
        pay = np.where(rng.random(300) < share, -8, rng.normal(0, 20, 300).round(2))
        return pd.DataFrame({"age": rng.normal(50, 10, 300).round(1), "pay": pay})

    return table(1, 0.1), table(2, 0.3)


def smaller():
    return _people(1000, 1), _people(100, 2)


def reordered():
    original = pd.DataFrame({"ward": list("aaaaaaabbc") * 10, "sex": list("fm") * 50})
    return original, original.assign(ward=pd.Categorical(original["ward"], list("cba")))


def constant_and_date():
    original = _people().assign(one=1.0, day=pd.date_range("2020-01-01", periods=100))
    return original, original.iloc[20:]
