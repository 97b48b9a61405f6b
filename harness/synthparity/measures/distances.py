"""How far synthetic counts lie from original counts, by R synthpop's statistics."""

import numpy as np

TABLE_STATISTICS = (
    *("VW", "FT", "JSD", "SPECKS", "WMabsDD", "U", "G", "pMSE", "PO50", "MabsDD", "dBhatt"),
    *("S_VW", "S_FT", "S_JSD", "S_WMabsDD", "S_G", "S_pMSE", "df", "dfG"),
)


def separation(
    original: np.ndarray, synthetic: np.ndarray, score: np.ndarray
) -> tuple[float, float, float]:
    """Give SPECKS, U and PO50 for cells with these counts and propensity scores.

    PO50 gives the two tables equal weight, so it is R's wherever they are of one size (D15).
    """
    order = np.argsort(score)
    score, n, k = score[order], original.sum(), synthetic.sum()
    ends = np.append(np.flatnonzero(score[1:] != score[:-1]), len(score) - 1)
    o_upto, s_upto = np.zeros((2, len(ends) + 1))
    o_upto[1:], s_upto[1:] = original[order].cumsum()[ends], synthetic[order].cumsum()[ends]
    gaps = o_upto / n - s_upto / k
    higher = (s_upto[1:] - s_upto[:-1]) @ (o_upto[1:] + o_upto[:-1]) / 2
    taken_for_real = np.searchsorted(score[ends], k / (n + k), side="right")
    return float(np.abs(gaps).max()), float(higher), float(50 * gaps[taken_for_real])


def z_differences(original: np.ndarray, synthetic: np.ndarray) -> np.ndarray:
    """Give each cell's standardised difference; NaN where it is empty in both tables."""
    n, k = original.sum(), synthetic.sum()
    with np.errstate(invalid="ignore", divide="ignore"):
        return (synthetic - original * k / n) / np.sqrt(k / (n + k) * (original + synthetic))


def table_statistics(original: np.ndarray, synthetic: np.ndarray, k_syn: bool) -> list[float]:
    """Give the ``TABLE_STATISTICS`` of two flat tables of counts; NaN where undefined."""
    used = (original + synthetic) > 0
    o, s = original[used].astype(float), synthetic[used].astype(float)
    n, k = o.sum(), s.sum()
    if n == 0 or k == 0:
        return [np.nan] * len(TABLE_STATISTICS)
    share, p, q, z = k / (n + k), o / n, s / k, z_differences(o, s)
    vw = z @ z
    # The squared Hellinger distance, summed so that near-equal tables lose no digits.
    hellinger = ((np.sqrt(p) - np.sqrt(q)) ** 2).sum() / 2
    ft = 8 * k * hellinger
    middle = (p + q) / 2
    jsd = (_divergence(p, middle) + _divergence(q, middle)) / (2 * np.log(2))
    wmabsdd = np.abs(z).sum() * np.sqrt(np.pi / 2)
    both = (o > 0) & (s > 0)
    o_both, s_both = o[both], s[both]
    g = 2 * _divergence(s_both, o_both * s_both.sum() / o_both.sum()) if len(o_both) else np.nan
    specks, u, po50 = separation(o, s, s / (o + s))
    df, df_g = len(o) - 1 + k_syn, max(len(o_both) - 1 + k_syn, 0)
    per_df, per_df_g = 1 / (df or np.nan), 1 / (df_g or np.nan)
    return [
        *(vw, ft, jsd, specks, wmabsdd, u, g, vw * share * (1 - share) ** 2 / (n + k), po50),
        *(np.abs(p - q).sum(), np.sqrt(hellinger)),
        *(vw * per_df, ft * per_df, 2 * (n + k) * jsd / np.log(2) * per_df, wmabsdd * per_df),
        *(g * per_df_g, vw * per_df, df, df_g),
    ]


def _divergence(weights: np.ndarray, reference: np.ndarray) -> float:
    held = weights > 0
    return float(weights[held] @ np.log(weights[held] / reference[held]))
