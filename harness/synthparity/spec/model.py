"""The Spec: every choice that a user can make about a synthesis, for either engine."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import cycle
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from synthparity.errors import InputError
from synthparity.settings import Settings
from synthparity.spec.syntax import parse
from synthparity.table import ColumnSettings, ReadSettings


def _several(value: Any) -> Any:
    """Accept one item where a list is expected, as R does."""
    return tuple(value) if pd.api.types.is_list_like(value) else (value,)


def _predictor_lists(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return {response: list(value.columns[row != 0]) for response, row in value.iterrows()}
    return value


def _plain_value(value: Any) -> Any:
    if pd.api.types.is_list_like(value):
        raise ValueError("a rule's value must be one label, number or date.")
    if pd.isna(value):
        return None
    return value.item() if isinstance(value, np.number | np.bool_) else value


Name = Annotated[str, BeforeValidator(str)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_several)]
Codes = Annotated[tuple[float | None, ...], BeforeValidator(_several)]
Spikes = Annotated[
    tuple[Annotated[float, Field(allow_inf_nan=False)], ...], BeforeValidator(_several)
]
Count = Annotated[int, Field(ge=1)]
Groups = Annotated[tuple[Annotated[int, Field(ge=2, le=1000)], ...], BeforeValidator(_several)]
Texts = Annotated[tuple[str, ...], BeforeValidator(_several)]
Values = Annotated[
    tuple[Annotated[Any, BeforeValidator(_plain_value)], ...], BeforeValidator(_several)
]
Method = Annotated[str, AfterValidator(str.lstrip)]
Smoother = Literal["", "spline", "density", "rmean"]


class Spec(Settings):
    """The arguments of R's ``syn()`` in snake case; ``docs/synthesis.md`` describes each.

    Columns are always given by name. A method's option may be written as R does, with the
    method as a prefix (``cart_minbucket=10``), or under ``options``.

    Examples
    --------
    >>> Spec(method="cart", m=5, cart_minbucket=10).options
    {'cart': {'minbucket': 10}}
    """

    method: Method | dict[Name, Method] | tuple[Method, ...] = "cart"
    default_method: tuple[str, str, str, str] = ("normrank", "logreg", "polyreg", "polr")
    options: dict[str, dict[str, Any]] = Field(default_factory=dict)
    visit_sequence: Names | None = None
    predictor_matrix: Annotated[dict[Name, Names], BeforeValidator(_predictor_lists)] | None = None
    m: Count = 1
    k: Count | None = None
    proper: bool = False
    seed: Annotated[int, Field(ge=0)] | None = Field(default=None, repr=False)
    cont_na: dict[Name, Codes] = Field(default_factory=dict)
    semicont: dict[Name, Spikes] = Field(default_factory=dict)
    rules: dict[Name, Texts] = Field(default_factory=dict)
    rvalues: dict[Name, Values] = Field(default_factory=dict)
    constraints: Texts = ()
    redraw: Literal["row", "cell"] = "row"
    smoothing: Smoother | dict[Name, Smoother] = ""
    event: dict[Name, Name] = Field(default_factory=dict)
    denom: dict[Name, Name] = Field(default_factory=dict)
    numtocat: Names = ()
    catgroups: Groups = (5,)
    minnumlevels: Annotated[int, Field(ge=-1)] = 1
    maxfaclevels: Count | None = None
    strata: Names = ()
    minstratumsize: Annotated[int, Field(ge=2)] | None = None
    drop_not_used: bool = False
    drop_pred_only: bool = False
    protect: bool = True
    keep: Names = ()
    columns: dict[Name, ColumnSettings] = Field(default_factory=dict)
    read: ReadSettings = ReadSettings()

    def without(self, dropped: Collection[str], names: Sequence[str]) -> "Spec":
        """Give the Spec for the table with columns ``names`` once ``dropped`` are taken out.

        A column's own settings go with it. One that another setting needs is an error.
        """
        if not dropped:
            return self
        for setting, owner, name in self.mentions(names):
            if name in dropped and owner not in dropped:
                whose = "" if owner is None else f" for `{owner}`"
                raise InputError(
                    f"`{setting}`{whose} uses `{name}`, which is not modelled. Remove it there or, "
                    "if it is no identifier or free text, set its `kind` under `columns`."
                )
        spec = self
        if isinstance(self.method, tuple) and len(self.method) == len(names):
            spec = self.changed(method=dict(zip(names, self.method, strict=True)))

        def kept(value: Any) -> Any:
            if isinstance(value, dict):
                return {name: item for name, item in value.items() if name not in dropped}
            return (
                tuple(n for n in value if n not in dropped) if isinstance(value, tuple) else value
            )

        changes = {name: kept(getattr(spec, name)) for name in _BY_COLUMN}
        if matrix := changes["predictor_matrix"]:
            changes["predictor_matrix"] = {name: kept(used) for name, used in matrix.items()}
        if len(spec.catgroups) > 1:
            changes["catgroups"] = tuple(kept(spec.groups_by_column()).values()) or (5,)
        return spec.changed(**changes)

    def mentions(self, names: Sequence[str]) -> Iterator[tuple[str, str | None, str]]:
        """Give (setting, its column if any, a column that it needs) for a table with ``names``."""
        methods = self.method
        if not isinstance(methods, dict):
            listed = [methods] * len(names) if isinstance(methods, str) else methods
            methods = dict(zip(names, listed, strict=False))
        texts: list[tuple[str, str | None, str]] = [
            *(("method", name, text[1:]) for name, text in methods.items() if text[:1] == "~"),
            *(("rules", name, text) for name, rules in self.rules.items() for text in rules),
            *(("constraints", None, text) for text in self.constraints),
        ]
        for setting, owner, text in texts:
            # Text that cannot be read is reported where it is used, with its place.
            with suppress(InputError):
                yield from ((setting, owner, name) for name in parse(text).names())
        for name, method in methods.items():
            if method.startswith("nested."):
                yield "method", name, method.removeprefix("nested.")
        yield from (("event", *pair) for pair in self.event.items())
        yield from (("denom", *pair) for pair in self.denom.items())
        yield from (("strata", None, name) for name in self.strata)

    def groups_by_column(self) -> dict[str, int]:
        """Pair ``numtocat`` with ``catgroups``."""
        return dict(zip(self.numtocat, cycle(self.catgroups)))

    @model_validator(mode="after")
    def _check_catgroups(self) -> Self:
        if len(self.catgroups) != 1 and not 0 < len(self.catgroups) == len(self.numtocat):
            raise ValueError("`catgroups` needs one number, or one for each of `numtocat`.")
        return self

    @model_validator(mode="before")
    @classmethod
    def _gather_options(cls, given: Any) -> Any:
        if not isinstance(given, Mapping) or not isinstance(given.get("options", {}), Mapping):
            return given
        fields, options = {}, dict(given.get("options", {}))
        for key, value in given.items():
            method, _, option = key.replace(".", "_").partition("_")
            if key not in cls.model_fields and option and method in _METHODS_WITH_OPTIONS:
                options[method] = {**options.get(method, {}), option: value}
            else:
                fields[key] = value
        return {**fields, "options": options}


# The fields that list columns or are keyed by them.
_BY_COLUMN = (
    *("method", "visit_sequence", "predictor_matrix", "cont_na", "semicont", "rules", "rvalues"),
    *("smoothing", "event", "denom", "numtocat", "keep", "columns"),
)
_METHODS_WITH_OPTIONS = (
    *("cart", "ctree", "survctree", "rf", "bag", "ranger", "polyreg", "polr", "catall", "ipf"),
    *("norm", "normrank", "lognorm", "sqrtnorm", "cubertnorm", "pmm"),
)
