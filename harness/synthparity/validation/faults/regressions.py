"""Mistakes that ports of synthpop's linear and logistic methods make."""

from dataclasses import replace

import numpy as np

from synthparity.spec import Spec
from synthparity.synth.methods import Fitted, Task
from synthparity.synth.methods.linear import Transformed
from synthparity.synth.methods.logistic import Classes
from synthparity.validation.fault import Fault, in_place_of, misconfigured, refitted


def _less_noise(_: Task, fitted: Fitted) -> Fitted:
    if not isinstance(fitted, Transformed):
        return fitted
    return replace(fitted, normal=replace(fitted.normal, sigma=0.85 * fitted.normal.sigma))


def _likeliest_class(_: Task, fitted: Fitted) -> Fitted:
    if not isinstance(fitted, Classes):
        return fitted

    def link(linear: np.ndarray) -> np.ndarray:
        shares = fitted.link(linear)
        return (shares == shares.max(axis=0)).astype(float)

    return replace(fitted, link=link)


FAULTS = (
    Fault("less-noise", "a residual deviation 15% too small", "norm", refitted(_less_noise)),
    Fault("no-logarithm", "norm in place of lognorm", "norm", in_place_of("lognorm", "norm")),
    Fault("no-ranks", "norm in place of normrank", "norm", in_place_of("normrank", "norm")),
    Fault("no-square-root", "norm in place of sqrtnorm", "norm", in_place_of("sqrtnorm", "norm")),
    Fault("no-cube-root", "norm in place of cubertnorm", "norm", in_place_of("cubertnorm", "norm")),
    Fault(
        "no-matching",
        "norm in place of pmm",
        "pmm-proper",
        misconfigured(method="norm", options={}),
    ),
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
        refitted(_likeliest_class),
    ),
    Fault("false-order", "polr in place of polyreg", "logistic", in_place_of("polyreg", "polr")),
    Fault(
        "ignored-denom",
        "a count drawn by norm, without its denominator",
        "logistic",
        misconfigured(
            denom={}, method=("sample", "polyreg", "sample", "norm", "polr", "polyreg", "logreg")
        ),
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
