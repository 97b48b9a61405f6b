"""Mistakes that ports of synthpop's linear and logistic methods make."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from synthparity.spec import Engine, Model, Spec
from synthparity.synth.engine import fit_python
from synthparity.synth.methods import Fitted
from synthparity.synth.methods.linear import Transformed
from synthparity.synth.methods.logistic import Classes
from synthparity.table import Table
from synthparity.validation.fault import Fault, in_place_of, misconfigured


def _with_fits(swap: Callable[[Fitted], Fitted]) -> Engine:
    def engine(original: Table, spec: Spec) -> Model:
        model = fit_python(original, spec)
        model.fits.update({step: swap(fitted) for step, fitted in model.fits.items()})
        return model

    return engine


def _less_noise(fitted: Fitted) -> Fitted:
    if not isinstance(fitted, Transformed):
        return fitted
    return replace(fitted, normal=replace(fitted.normal, sigma=0.85 * fitted.normal.sigma))


def _likeliest_class(fitted: Fitted) -> Fitted:
    if not isinstance(fitted, Classes):
        return fitted

    def link(linear: np.ndarray) -> np.ndarray:
        shares = fitted.link(linear)
        return (shares == shares.max(axis=0)).astype(float)

    return replace(fitted, link=link)


def _pmm_as_norm(original: Table, spec: Spec) -> Model:
    return fit_python(original, spec.changed(method="norm", options={}))


FAULTS = (
    Fault("less-noise", "a residual deviation 15% too small", "norm", _with_fits(_less_noise)),
    Fault("no-logarithm", "norm in place of lognorm", "norm", in_place_of("lognorm", "norm")),
    Fault("no-cube-root", "norm in place of cubertnorm", "norm", in_place_of("cubertnorm", "norm")),
    Fault("no-matching", "norm in place of pmm", "pmm-proper", _pmm_as_norm),
    Fault(
        "fixed-coefficients",
        "`proper` has no effect on norm",
        "norm-proper",
        misconfigured(proper=False),
    ),
    Fault(
        "likeliest-class",
        "the likeliest class in place of a draw",
        "logistic",
        _with_fits(_likeliest_class),
    ),
    Fault(
        "fixed-logits",
        "`proper` has no effect on the logits",
        "logistic-proper",
        misconfigured(proper=False),
    ),
    Fault(
        "usual-defaults",
        "`default_method` has no effect",
        "other-defaults",
        misconfigured(default_method=Spec().default_method),
    ),
)
