"""The options of ``catall`` and ``ipf``, which name columns and categories for either engine."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from synthparity.settings import Settings
from synthparity.spec.model import Name, Names

_DIFFERENTIAL_PRIVACY = ("epsilon", "delta", "noisetype", "rand")

Labels = Annotated[
    tuple[Any, ...],
    BeforeValidator(lambda given: given if isinstance(given, list | tuple | set) else (given,)),
    Field(min_length=1),
]


class CatallOptions(Settings):
    """Each of ``structzero`` gives some columns' categories; ``None`` is the missing one."""

    priorn: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 1
    structzero: tuple[Annotated[dict[Name, Labels], Field(min_length=1)], ...] = ()
    maxtable: Annotated[float, Field(ge=1)] = 1e8

    @model_validator(mode="before")
    @classmethod
    def _refuse_privacy_options(cls, given: dict[str, Any]) -> dict[str, Any]:
        if asked := [f"`{name}`" for name in _DIFFERENTIAL_PRIVACY if name in given]:
            raise ValueError(
                "catall and ipf give no differential privacy here, because no such guarantee has "
                f"been proved for them. Remove {', '.join(asked)}."
            )
        return given

    @field_validator("structzero", mode="before")
    @classmethod
    def _listed(cls, given: Any) -> Any:
        """Accept a single entry, or entries under names as in R."""
        if not isinstance(given, Mapping):
            return () if given is None else given
        is_named = all(isinstance(entry, Mapping) for entry in given.values())
        return tuple(given.values()) if is_named else (given,)


class IpfOptions(CatallOptions):
    """``othmargins`` lists sets of columns, whose tables are kept as well as ``gmargins``."""

    gmargins: Literal["oneway", "twoway", "threeway", "fourway"] = "twoway"
    othmargins: tuple[Annotated[Names, Field(min_length=1)], ...] = ()
    tol: Annotated[float, Field(gt=0)] = 1e-3
    max_its: Annotated[int, Field(ge=1)] = 5000

    @field_validator("gmargins", mode="before")
    @classmethod
    def _at_least_oneway(cls, given: Any) -> Any:
        """R gives a column that is in no margin equal shares, whatever the data say."""
        return "oneway" if given is None else given
