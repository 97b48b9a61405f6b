"""The main cases, and those for ``sample``, ``cart`` and the arguments that every method takes."""

from synthparity.spec import Spec
from synthparity.validation import datasets
from synthparity.validation.case import Case

_REFUSED = Spec(cont_na={"cost": -8})
_SURVEY_CODES = dict.fromkeys(("unempdur", "income", "nofriend", "nociga"), -8)

CASES = (
    Case("wdbc", "cart on the Wisconsin breast cancer table", datasets.wdbc, target="diagnosis"),
    Case("anes96", "cart on a real election survey of mixed types", datasets.anes96, target="vote"),
    Case(
        "cohort",
        "cart on a simulated birth cohort with gaps",
        datasets.cohort,
        target="POS_antibodies",
    ),
    Case(
        "sd2011",
        "cart on synthpop's own SD2011 survey",
        datasets.sd2011,
        Spec(cont_na=_SURVEY_CODES),
        target="smoke",
        live_only=True,
    ),
    Case(
        "cart",
        "cart with gaps and a missing code (simulated)",
        datasets.clinic,
        _REFUSED,
        target="cost",
    ),
    Case(
        "cart-proper",
        "cart with proper (simulated)",
        datasets.clinic,
        _REFUSED.changed(proper=True),
    ),
    Case(
        "cart-options",
        "cart with minbucket, cp and k (simulated)",
        datasets.clinic,
        _REFUSED.changed(cart_minbucket=12, cart_cp=0.004, k=250),
    ),
    Case(
        "sequence",
        "a visit sequence and a predictor matrix (simulated)",
        datasets.clinic,
        _REFUSED.changed(
            visit_sequence=["bmi", "severity", "ward", "cost", "outcome", "age", "smoker"],
            predictor_matrix={"cost": ["ward", "age"], "age": ["bmi", "outcome"], "smoker": []},
        ),
    ),
    Case(
        "sample",
        "sample for every column (simulated)",
        datasets.clinic,
        _REFUSED.changed(method="sample"),
    ),
)
