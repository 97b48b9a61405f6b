"""The synthesis examples of synthpop's introductory vignette (Nowok, Raab and Dibben) on SD2011.

The survey comes from the R package, so these cases run only with live R.
"""

from collections.abc import Callable

import pandas as pd

from synthparity.spec import Spec
from synthparity.validation import datasets
from synthparity.validation.case import Case


def survey() -> pd.DataFrame:
    """Give the seven columns that the vignette uses."""
    return datasets.sd2011()[["sex", "age", "edu", "marital", "income", "ls", "wkabint"]]


def recoded_survey() -> pd.DataFrame:
    """Give them as in its last example: one "yes" for working abroad, and no code for income."""
    table = survey()
    intends = table["wkabint"].astype(object).replace(r"^YES.*", "YES", regex=True)
    return table.assign(
        wkabint=intends.astype("category"), income=table["income"].mask(table["income"] == -8)
    )


def _case(name: str, about: str, spec: Spec, load: Callable[[], pd.DataFrame] = survey) -> Case:
    return Case(f"vignette-{name}", f"synthpop's vignette: {about}", load, spec, live_only=True)


_UNDER_AGE = Spec(rules={"marital": "age < 18 & sex == 'MALE'"}, rvalues={"marital": "SINGLE"})

CASES = (
    _case("default", "the defaults", Spec()),
    _case("parametric", "parametric methods", Spec(method="parametric")),
    _case(
        "selection",
        "five columns in another order",
        Spec(visit_sequence=["sex", "age", "ls", "marital", "edu"], drop_not_used=True),
    ),
    _case(
        "predictors",
        "a method for each column, and one predictor taken away",
        Spec(
            method=("sample", "ctree", "ctree", "polyreg", "", "ctree", ""),
            visit_sequence=["sex", "age", "income", "ls", "marital", "edu"],
            predictor_matrix={"marital": ["sex", "age", "income"]},
        ),
    ),
    _case(
        "income",
        "a missing code and smoothing",
        Spec(cont_na={"income": [None, -8]}, smoothing={"income": "density"}),
    ),
    _case("rules", "no married boys", _UNDER_AGE),
    _case("rules-parametric", "that rule with parametric", _UNDER_AGE.changed(method="parametric")),
    _case("ctree", "ctree throughout", Spec(method="ctree", m=5), recoded_survey),
)
