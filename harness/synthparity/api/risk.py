"""What synthetic tables disclose about the people in the original."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

from synthparity.api.pairing import Codes, Columns, Source, Synthetic, listed, pair, several
from synthparity.errors import InputError, unknown
from synthparity.measures import disclosure as measure
from synthparity.measures import uniques
from synthparity.measures.arguments import whole_number
from synthparity.measures.disclosure_results import Disclosure, MultiDisclosure

Exclusion = tuple[Any, Any, Any]


def replicated_uniques(
    original: Source, synthetic: Synthetic, keys: Columns | None = None
) -> uniques.ReplicatedUniques:
    """Count unique people who are unique in a synthesis too: R's ``replicated.uniques``.

    Parameters
    ----------
    keys
        The columns on which rows are matched, by value, with missing matching missing. By default
        all columns, with or without identifiers and free text, whichever finds more.

    Examples
    --------
    >>> import pandas as pd
    >>> real = pd.DataFrame({"sex": list("FFMM"), "age": [40, 40, 35, 101]})
    >>> replicated_uniques(real, real.head(3)).replicated_uniques
    1.0
    """
    names = listed(keys)
    return uniques.replicated_uniques(pair(original, synthetic).encoded(names), names)


def disclosure(
    original: Source,
    synthetic: Synthetic,
    keys: Columns,
    target: Any,
    *,
    ngroups_keys: int | Sequence[int] | Mapping[Any, int] = 0,
    ngroups_target: int = 0,
    use_keys_na: bool | Sequence[bool] | Mapping[Any, bool] = True,
    use_target_na: bool = True,
    not_targetlev: Any = (),
    exclude: Sequence[Exclusion] = (),
    exclude_ov_denom_lim: bool = False,
    denom_lim: int = 5,
    thresh_1way: tuple[float, float] = (50, 90),
    thresh_2way: tuple[float, float] = (4, 80),
    cont_na: Codes | None = None,
) -> Disclosure:
    """Measure what knowing a person's ``keys`` reveals of ``target``: R's ``disclosure``.

    Parameters
    ----------
    ngroups_keys, ngroups_target
        Cut numbers into this many quantile groups; 0 matches them exactly. A setting for the keys
        is one value for all, a list in the order of ``keys``, or a mapping by name.
    use_keys_na, use_target_na
        Whether a missing value is a category. If not, its rows disclose nothing.
    not_targetlev
        Levels of the target whose disclosure does not count.
    exclude
        Each ``(key, its level, the target's level)`` whose disclosure does not count.
    exclude_ov_denom_lim, denom_lim
        Whether to leave out cells of more than ``denom_lim`` people.
    thresh_1way, thresh_2way
        The count and the percentage above which ``check_1way`` and ``check_2way`` report.

    Examples
    --------
    >>> import pandas as pd
    >>> real = pd.DataFrame({"town": list("AABB"), "ill": [True, True, True, False]})
    >>> disclosure(real, real, keys="town", target="ill").DiSCO
    50.0
    """
    if len(names := listed(target) or []) != 1:
        raise InputError("`target` must be one column. For several, use `multi_disclosure`.")
    return multi_disclosure(
        original,
        synthetic,
        keys,
        names,
        ngroups_keys=ngroups_keys,
        ngroups_targets=ngroups_target,
        use_keys_na=use_keys_na,
        use_targets_na=use_target_na,
        not_targetslev={names[0]: () if not_targetlev is None else not_targetlev},
        exclude={names[0]: exclude},
        exclude_ov_denom_lim=exclude_ov_denom_lim,
        denom_lim=denom_lim,
        thresh_1way=thresh_1way,
        thresh_2way=thresh_2way,
        cont_na=cont_na,
    ).disclosures[0]


def multi_disclosure(
    original: Source,
    synthetic: Synthetic,
    keys: Columns,
    targets: Columns | None = None,
    *,
    attrib_meas: str = "DiSCO",
    ngroups_keys: int | Sequence[int] | Mapping[Any, int] = 0,
    ngroups_targets: int | Sequence[int] | Mapping[Any, int] = 0,
    use_keys_na: bool | Sequence[bool] | Mapping[Any, bool] = True,
    use_targets_na: bool | Sequence[bool] | Mapping[Any, bool] = True,
    not_targetslev: Mapping[Any, Any] | None = None,
    exclude: Mapping[Any, Sequence[Exclusion]] | None = None,
    exclude_ov_denom_lim: bool = False,
    denom_lim: int = 5,
    thresh_1way: tuple[float, float] = (50, 90),
    thresh_2way: tuple[float, float] = (4, 80),
    cont_na: Codes | None = None,
) -> MultiDisclosure:
    """Run :func:`disclosure` for several targets: R's ``multi.disclosure``.

    Parameters
    ----------
    targets
        By default every column but the keys, identifiers and free text.
    attrib_meas
        The measure that ranks the targets: ``"DiSCO"``, ``"DiSDiO"`` or ``"DCAP"``.
    not_targetslev, exclude
        As in :func:`disclosure`, for each target by name.

    Examples
    --------
    >>> import pandas as pd
    >>> real = pd.DataFrame({"town": list("AABB"), "ill": list("yyyn"), "job": list("uuvv")})
    >>> multi_disclosure(real, real, keys="town").to_frame()["DiSCO"].to_dict()
    {'ill': 50.0, 'job': 100.0}
    """
    known, asked = listed(keys) or [], listed(targets)
    tables = pair(original, synthetic, cont_na).encoded(None if asked is None else known + asked)
    names = measure.targets_of(tables, known, asked)
    use_na = _by_name(use_keys_na, known, "use_keys_na")
    use_na |= _by_name(use_targets_na, names, "use_targets_na")
    levels = _by_name(not_targetslev or {}, names, "not_targetslev")
    pairs = _by_name(exclude or {}, names, "exclude")
    if any(len(several(triple)) != 3 for triples in pairs.values() for triple in several(triples)):
        raise InputError("`exclude` needs a list of (key, its level, the target's level).")
    options = measure.Options(
        ngroups=_by_name(ngroups_keys, known, "ngroups_keys")
        | _by_name(ngroups_targets, names, "ngroups_targets"),
        without_na=frozenset(name for name, used in use_na.items() if not used),
        not_levels={name: several(given) for name, given in levels.items()},
        not_pairs=pairs,
        denom_lim=whole_number(denom_lim, "denom_lim", 1) if exclude_ov_denom_lim else None,
        thresh_1way=_threshold(thresh_1way, "thresh_1way"),
        thresh_2way=_threshold(thresh_2way, "thresh_2way"),
    )
    return measure.multi_disclosure(tables, known, asked, options, attrib_meas)


def _by_name(setting: Any, names: list[str], where: str) -> dict[str, Any]:
    """Read one value for all ``names``, a list in their order, or a mapping."""
    if isinstance(setting, Mapping):
        for name in {str(name) for name in setting} - set(names):
            raise unknown("column", name, names, f"`{where}`")
        return {str(name): value for name, value in setting.items()}
    values = several(setting)
    if len(values) not in (1, len(names)):
        raise InputError(f"`{where}` needs one value, or one for each of {', '.join(names)}.")
    return dict(zip(names, values * len(names), strict=False))


def _threshold(setting: Any, where: str) -> tuple[float, float]:
    values = several(setting)
    if len(values) != 2 or not all(isinstance(value, Real) for value in values):
        raise InputError(f"`{where}` must be two numbers: a count and a percentage.")
    return values[0], values[1]
