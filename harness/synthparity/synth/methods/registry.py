"""What a synthesis method is, and the registry through which ours and a user's are found."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Protocol

import numpy as np

from synthparity.errors import InputError, unknown
from synthparity.fitting.features import Features
from synthparity.settings import Settings
from synthparity.spec.plan import DROPPED
from synthparity.synth.variables import Variable


@dataclass(frozen=True, eq=False)
class Task:
    """One model to fit. Variables are given by their position in ``features``.

    Attributes
    ----------
    rows
        The original rows to fit on; ``None`` for all.
    options
        An instance of the method's options class.
    proper
        Whether the fit should include the uncertainty of its parameters.
    denominator
        For a count with ``denom``, the variable that holds its number of trials.
    """

    features: Features
    variables: tuple[Variable, ...]
    targets: tuple[int, ...]
    predictors: tuple[int, ...]
    rows: np.ndarray | None
    options: Any
    proper: bool
    denominator: int | None = None

    @property
    def target(self) -> int:
        """The first target; most methods have only one."""
        return self.targets[0]

    @property
    def row_numbers(self) -> np.ndarray:
        """The fitting rows, listed even when they are all."""
        return np.arange(self.features.n_rows) if self.rows is None else self.rows

    def fitting_rows(self, rng: np.random.Generator) -> np.ndarray:
        """Give the rows, or with ``proper`` a bootstrap of them."""
        rows = self.row_numbers
        return rng.choice(rows, len(rows)) if self.proper else rows


class Fitted(Protocol):
    """A fitted model. ``draw`` may run in several threads at once."""

    def draw(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Draw the targets, as (rows,) or (targets, rows), for synthetic ``values``.

        ``values`` is (variables, rows); only the variables drawn so far are filled in.
        """


Fit = Callable[[Task, np.random.Generator], Fitted]


@dataclass(frozen=True)
class Method:
    """A registered method; see :func:`register_method`."""

    fit: Fit
    options: type[Settings]
    random_fit: bool


_METHODS: dict[str, Method] = {}
# Ours are imported when first used, so that a tree does not wait for scipy.
_MODULES = {
    "sample": ("sample",),
    "cart": ("cart",),
    "ctree": ("ctree", "survctree"),
    "forests": ("rf", "bag", "ranger"),
    "linear": ("norm", "normrank", "lognorm", "sqrtnorm", "cubertnorm", "pmm"),
    "logistic": ("logreg", "polyreg", "polr"),
    "groups": ("nested", "satcat"),
    "crosstab": ("catall", "ipf"),
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names}

_NORMS = ("norm", "lognorm", "sqrtnorm", "cubertnorm")
FOR_NUMBERS = (*_NORMS, "normrank", "survctree")
FOR_FACTORS = (*_MODULES["logistic"], *_MODULES["crosstab"])
FOR_ANY = ("sample", "cart", "ctree", *_MODULES["forests"], *_MODULES["groups"])
"""These also draw whether a number is missing. The others leave that to ``default_method``."""
REGRESSIONS = (*_MODULES["linear"], *_MODULES["logistic"])
UNSCREENED = (*REGRESSIONS, *_MODULES["groups"])
"""These get every predictor: a regression screens its own dummies."""
UNSMOOTHED = (*_NORMS, "logreg", "survctree", "satcat")


def register_method(
    name: str, fit: Fit, *, options: type[Settings] = Settings, random_fit: bool = False
) -> None:
    """Make a synthesis method available by name, as a function ``syn.name`` does in R.

    Parameters
    ----------
    fit
        Takes a ``Task`` and a generator, and returns an object with a ``draw`` method.
    options
        The class that validates ``Spec.options[name]``.
    random_fit
        Whether fitting is random even without ``proper``, so that each release needs its own fit.
    """
    if name in _MODULE_OF and not fit.__module__.startswith(__package__):
        raise InputError(f"`{name}` is a built-in method. Register yours under another name.")
    if not name.isidentifier() or name in ("parametric", "constant", "collinear", DROPPED):
        raise InputError(f"`{name}` cannot name a method. Choose another plain word.")

    def checked(task: Task, rng: np.random.Generator) -> Fitted:
        return _Checked(name, task.variables[task.target], fit(task, rng))

    _METHODS[name] = Method(fit if name in _MODULE_OF else checked, options, random_fit)


@dataclass(frozen=True, eq=False)
class _Checked:
    """A user's model, whose draws must be values that the variable can hold."""

    method: str
    variable: Variable
    fitted: Fitted

    def draw(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        drawn, count = np.ravel(self.fitted.draw(values, rng)).astype(float), self.variable.n_levels
        valid = np.isin(drawn, np.arange(count)) if count else np.isfinite(drawn)
        if len(drawn) != values.shape[1] or not valid.all():
            wanted = f"level number from 0 to {count - 1}" if count else "finite number"
            raise InputError(
                f"The method {self.method} must draw one {wanted} for each row of "
                f"`{self.variable.name}`. Correct its `draw`."
            )
        return drawn if count else self.variable.column.round(drawn)


def find_method(name: str) -> Method:
    """Give the method of this name."""
    if name in _MODULE_OF and name not in _METHODS:
        import_module(f"{__package__}.{_MODULE_OF[name]}")
    if name not in _METHODS:
        raise unknown("method", name, {**_MODULE_OF, **_METHODS})
    return _METHODS[name]
