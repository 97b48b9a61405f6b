"""The tables of the built-in cases.

The simulated ones use NumPy's legacy generator, whose stream is frozen, so that the recorded R
outputs stay valid.
"""

import numpy as np
import pandas as pd


def wdbc() -> pd.DataFrame:
    """Give the Wisconsin Diagnostic Breast Cancer table (Wolberg, Street and Mangasarian)."""
    from sklearn.datasets import load_breast_cancer

    shipped = load_breast_cancer()
    table = pd.DataFrame(shipped.data, columns=[str(name) for name in shipped.feature_names])
    table.insert(0, "diagnosis", pd.Categorical.from_codes(1 - shipped.target, ["B", "M"]))
    return table


def anes96() -> pd.DataFrame:
    """Give 944 respondents of the 1996 American National Election Study, from statsmodels."""
    from statsmodels.datasets import anes96 as shipped

    raw = shipped.load_pandas().data.drop(columns="logpopul").astype("int64")
    parties = [
        *("Strong Democrat", "Weak Democrat", "Independent-Democrat", "Independent"),
        *("Independent-Republican", "Weak Republican", "Strong Republican"),
    ]
    scales = ("selfLR", "ClinLR", "DoleLR", "educ", "income")
    return raw.assign(
        **{name: pd.Categorical(raw[name], ordered=True) for name in scales},
        PID=pd.Categorical.from_codes(raw["PID"], parties),
        vote=pd.Categorical.from_codes(raw["vote"], ["Clinton", "Dole"]),
    )


def sd2011() -> pd.DataFrame:
    """Give synthpop's SD2011 survey from live R, without the factors on which R's cart hangs."""
    from synthparity.rbridge import package_data

    return package_data("SD2011").drop(columns=["eduspec", "wkabdur"])


def cohort(n: int = 1329) -> pd.DataFrame:
    """Simulate a birth cohort with the 30 columns of Table A1 in Chandra et al. (2022).

    It has the shape of the DIPP data, which is not public. Every value and relation is invented.
    """
    rng = np.random.RandomState(2022)

    def noise(scale: float = 1) -> np.ndarray:
        return rng.normal(0, scale, n)

    def happens(log_odds: np.ndarray | float) -> np.ndarray:
        return rng.logistic(size=n) < log_odds

    def gaps(values: np.ndarray, log_odds: np.ndarray | float) -> np.ndarray:
        return np.where(happens(log_odds), np.nan, values)

    def flag(values: np.ndarray) -> pd.Categorical:
        return pd.Categorical(values.astype(int), [0, 1])

    def grade(values: np.ndarray, cuts: list[float]) -> pd.Categorical:
        return pd.Categorical(np.digitize(values, cuts), [0, 1, 2], ordered=True)

    boy, month, term = happens(0.1), rng.randint(1, 13, n), noise()
    winter = np.isin(month, [1, 2, 3, 11, 12]) * 1.0
    size, risk, frail = 0.6 * term + 0.3 * boy + noise(0.75), noise(), noise()
    length, weight = (
        (50.3 + 2 * size + noise(0.8)).round(1),
        (3560 + 470 * size + noise(210)).round(-1),
    )
    head = gaps((35 + 1.1 * size + noise(0.9)).round(1), -2.8 - 1.2 * term)
    mother_age = (30 + noise(5)).clip(17, 47).round(1)
    sibling = happens((mother_age - 29) / 4)
    mother_t1d, father_t1d = happens(risk - 3.2), happens(risk - 3)
    exclusive = (2.4 + (mother_age - 30) / 10 + noise(1.8)).clip(0, 7).round(1)
    ended = (exclusive + rng.gamma(2.5, 2, n)).clip(0, 12).round(1)
    exposure = frail + 0.8 * sibling + 0.9 * winter - ended / 12
    gada, iaa, ia2a = (np.exp(centre + 0.45 * risk + noise(0.4)) for centre in (-0.2, -0.7, -2.2))
    table = {
        "POS_antibodies": flag(happens(2.2 * risk + 0.3 * exposure - 1.6)),
        "length": length,
        "weight": weight.astype("int64"),
        "circle_of_head": head,
        "ratio_head_length": (head / length).round(3),
        "Mom_birth_age": mother_age,
        "height_growth": gaps((2.15 - 0.12 * size + noise(0.16)).round(2), frail - 2.8),
        "weight_growth": (0.54 + 0.04 * boy - 0.02 * size + noise(0.08)).round(3),
        "GADA.UUSI": gaps(gada.round(2), 2 * (mother_age < 25) - 3),
        "mIAA.3.470": iaa.round(2),
        "IA2A.0.42": ia2a.clip(0, 0.42).round(2),
        "s.gender": pd.Categorical(2 - boy, [1, 2]),
        "duration": grade(term, [-1.5, 1.7]),
        "month": pd.Categorical(month),
        "mother_antib": flag(happens(3.5 * mother_t1d - 3)),
        "sibling_antib": flag(sibling & happens(risk - 2.5)),
        "has_sibling": flag(sibling),
        "is_mom_t1d": flag(mother_t1d),
        "is_dad_t1d": pd.Series(flag(father_t1d)).mask(happens(-3 - (mother_age - 30) / 5)),
        "v.breastfeeding_only": gaps(exclusive, 2.5 * (exclusive == 0) - 3),
        "v.breastfeeding_ended": ended,
        "i.infections_ear": grade(exposure + noise(), [1.2, 2.1]),
        "i.infections_eye": flag(happens(0.6 * exposure - 2.4)),
        "i.infections_hospital_care": flag(happens(0.7 * exposure - 0.5 * term - 2.8)),
        "i.infections_airway": grade(exposure + noise(), [-0.9, 0.4]),
    }
    for name, base in (
        ("gastric", -1.5),
        ("other", -2),
        ("fever", -0.8),
        ("roseola", -1.9),
        ("chickenpox", -3),
    ):
        table[f"i.infections_{name}"] = flag(happens(base + 0.6 * exposure))
    return pd.DataFrame(table)


def clinic(n: int = 400) -> pd.DataFrame:
    """Simulate a small clinic register with a column of each kind, gaps, and -8 for "refused"."""
    rng = np.random.RandomState(7)
    age = rng.randint(18, 86, n)
    ward = rng.choice(8, n, p=np.array([5, 4, 4, 3, 3, 2, 2, 2]) / 25)
    acute = np.array([0, 1, 0, 1, 1, 0, 0, 1])[ward]
    smoker = rng.logistic(size=n) < 1.6 * acute - age / 35
    bmi = (21 + age / 14 + 3 * acute + rng.normal(0, 2.5, n)).round(1)
    severity = np.digitize(age / 25 + acute + smoker + rng.normal(0, 0.7, n), [2.2, 3.4])
    cost = np.exp(6 + 0.5 * severity + 0.4 * acute + rng.normal(0, 0.35, n)).round(-1)
    outcome = np.argmax(np.outer(severity - 1, [-1.2, 0, 1.2]) + rng.gumbel(size=(n, 3)), axis=1)
    outcome[rng.random_sample(n) < 0.08] = -1
    return pd.DataFrame(
        {
            "age": age.astype("int64"),
            "ward": pd.Categorical.from_codes(ward, list("ABCDEFGH")),
            "smoker": smoker,
            "bmi": np.where(rng.logistic(size=n) < (age - 75) / 9, np.nan, bmi),
            "severity": pd.Categorical.from_codes(severity, ["mild", "moderate", "severe"], True),
            "cost": np.where(rng.logistic(size=n) < 2 * smoker - 2.8, -8, cost),
            "outcome": pd.Categorical.from_codes(outcome, ["home", "rehab", "transfer"]),
        }
    )
