"""The measures by their definitions, one row at a time, sharing no code with the package."""

from collections import Counter, defaultdict

import pandas as pd


def rows(frame, names):
    cells = frame[list(names)].astype(object).to_numpy()
    return [tuple(None if pd.isna(cell) else cell for cell in row) for row in cells]


def replicated(original, synthetic, keys):
    """Flag each synthetic row that is unique in both tables."""
    real, made = Counter(rows(original, keys)), Counter(rows(synthetic, keys))
    return [real[row] == made[row] == 1 for row in rows(synthetic, keys)]


def risks(original, synthetic, keys, target):
    """Let an intruder look up each real person's keys."""
    people, known = [], []
    for frame in (original, synthetic):
        people.append(list(zip(rows(frame, keys), rows(frame, [target]), strict=True)))
        known.append(defaultdict(list))
        for key, value in people[-1]:
            known[-1][key].append(value)
    total = Counter()
    for key, value in people[0]:
        real, made = known[0][key], known[1][key]
        total.update(
            UiO=int(len(real) == 1),
            UiOiS=int(len(real) == 1 and len(made) > 0),
            repU=int(len(real) == len(made) == 1),
            Dorig=int(set(real) == {value}),
            iS=int(len(made) > 0),
            DiS=int(len(set(made)) == 1),
            DiSCO=int(set(made) == {value}),
            DiSDiO=int(set(made) == set(real) == {value}),
            CAPd=real.count(value) / len(real),
            DCAP=made.count(value) / max(len(made), 1),
        )
    return {name: 100 * count / len(original) for name, count in total.items()}


def propensities(original, synthetic, names):
    """Score each row by its cell's synthetic share, and give pMSE, U and PO50."""
    real, made = rows(original, names), rows(synthetic, names)
    o, s, share = Counter(real), Counter(made), len(made) / (len(real) + len(made))
    score = {cell: s[cell] / (s[cell] + o[cell]) for cell in o + s}
    right = sum(score[row] > share for row in made) / len(made)
    right += sum(score[row] <= share for row in real) / len(real)
    return {
        "pMSE": sum((score[row] - share) ** 2 for row in real + made) / len(real + made),
        "U": sum(
            s[a] * o[b] * ((score[a] > score[b]) + (score[a] == score[b]) / 2) for a in s for b in o
        ),
        "PO50": 50 * right - 50,
    }


def figures(result, names):
    return {name: getattr(result, name) for name in names}
