"""Mistakes that ports of catall, ipf, nested and satcat make."""

from synthparity.spec import Engine, Model, Spec
from synthparity.synth.engine import fit_python
from synthparity.table import Table
from synthparity.validation.fault import Fault, in_place_of, misconfigured


def _without(method: str, option: str) -> Engine:
    def engine(original: Table, spec: Spec) -> Model:
        kept = {name: value for name, value in spec.options[method].items() if name != option}
        return fit_python(original, spec.changed(options={method: kept}))

    return engine


FAULTS = (
    Fault("no-prior", "catall without its prior", "catall", _without("catall", "priorn")),
    Fault(
        "filled-zeros", "catall fills structural zeros", "catall", _without("catall", "structzero")
    ),
    Fault("fewer-margins", "ipf with one-way margins", "ipf", misconfigured(ipf_gmargins="oneway")),
    Fault(
        "fixed-table", "`proper` has no effect on ipf", "ipf-proper", misconfigured(proper=False)
    ),
    Fault(
        "fixed-cells",
        "`proper` has no effect on catall",
        "catall-proper",
        misconfigured(proper=False),
    ),
    Fault(
        "no-groups", "nested draws from all rows", "groups", in_place_of("nested.town", "sample")
    ),
    Fault(
        "no-combinations", "satcat draws from all rows", "groups", in_place_of("satcat", "sample")
    ),
)
