"""The Spec: every choice that a user can make about a synthesis, for either engine."""

from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Any

import pandas as pd
from pydantic import BeforeValidator, Field, model_validator

from synthparity.settings import Settings
from synthparity.table import ColumnSettings, ReadSettings


def _several(value: Any) -> Any:
    """Accept one item where a list is expected, as R does."""
    return tuple(value) if pd.api.types.is_list_like(value) else (value,)


def _predictor_lists(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return {response: list(value.columns[row != 0]) for response, row in value.iterrows()}
    return value


Name = Annotated[str, BeforeValidator(str)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_several)]
Codes = Annotated[tuple[float | None, ...], BeforeValidator(_several)]
Count = Annotated[int, Field(ge=1)]


class Spec(Settings):
    """The arguments of R's ``syn()`` in snake case; ``docs/spec.md`` describes each.

    Columns are always given by name. A method's option may be written as R does, with the
    method as a prefix (``cart_minbucket=10``), or under ``options``.

    Examples
    --------
    >>> Spec(method="cart", m=5, cart_minbucket=10).options
    {'cart': {'minbucket': 10}}
    """

    method: str | dict[Name, str] | tuple[str, ...] = "cart"
    options: dict[str, dict[str, Any]] = Field(default_factory=dict)
    visit_sequence: Names | None = None
    predictor_matrix: Annotated[dict[Name, Names], BeforeValidator(_predictor_lists)] | None = None
    m: Count = 1
    k: Count | None = None
    proper: bool = False
    seed: Annotated[int, Field(ge=0)] | None = Field(default=None, repr=False)
    cont_na: dict[Name, Codes] = Field(default_factory=dict)
    protect: bool = True
    keep: Names = ()
    columns: dict[Name, ColumnSettings] = Field(default_factory=dict)
    read: ReadSettings = ReadSettings()

    def without(self, dropped: Collection[str], names: Sequence[str]) -> "Spec":
        """Give the Spec for the table with columns ``names`` once ``dropped`` are taken out."""
        if not dropped:
            return self
        spec = self
        if isinstance(self.method, tuple) and len(self.method) == len(names):
            spec = self.changed(method=dict(zip(names, self.method, strict=True)))

        def kept(value: Any) -> Any:
            if isinstance(value, dict):
                return {name: item for name, item in value.items() if name not in dropped}
            return tuple(n for n in value if n not in dropped) if isinstance(value, tuple) else value

        changes = {name: kept(getattr(spec, name)) for name in _BY_COLUMN}
        if matrix := changes["predictor_matrix"]:
            changes["predictor_matrix"] = {name: kept(used) for name, used in matrix.items()}
        return spec.changed(**changes)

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
_BY_COLUMN = ("method", "visit_sequence", "predictor_matrix", "cont_na", "keep", "columns")
_METHODS_WITH_OPTIONS = frozenset(
    {"cart", "ctree", "survctree", "rf", "bag", "ranger", "polyreg", "polr", "catall", "ipf"}
)
