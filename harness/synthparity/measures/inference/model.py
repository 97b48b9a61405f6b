"""The definition of a model: its kind, its formula and its weights."""

from dataclasses import dataclass

from synthparity.errors import InputError
from synthparity.fitting.glm import FAMILIES
from synthparity.measures.arguments import one_of
from synthparity.measures.inference.formula import Formula

FUNCTIONS = ("lm", "glm", "multinom", "polr")


@dataclass(frozen=True)
class Model:
    """What to fit. ``family`` and ``link`` belong to glm; ``weights`` names a column."""

    function: str
    formula: Formula
    family: str | None = None
    link: str | None = None
    weights: str | None = None

    def __post_init__(self) -> None:
        one_of(self.function, "model", FUNCTIONS)
        if self.function == "glm":
            links = FAMILIES[one_of(self.family, "family", FAMILIES)].links
            object.__setattr__(self, "link", one_of(self.link or links[0], "link", links))
        elif self.family or self.link:
            raise InputError('`family` and `link` need `model="glm"`.')
        if self.function in ("multinom", "polr") and self.formula.offsets:
            raise InputError(f"{self.function} takes no offset. Remove it from the formula.")
        if self.function == "polr" and not self.formula.intercept:
            raise InputError("The cut-points of polr are its intercepts. Remove the - 1 or + 0.")

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that it reads."""
        weights = () if self.weights is None else (self.weights,)
        return tuple(dict.fromkeys(self.formula.columns + weights))

    def __str__(self) -> str:
        family = f" ({self.family}, {self.link} link)" if self.family else ""
        return f"{self.function}{family} {self.formula.text}"
