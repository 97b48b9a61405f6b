"""Controls that are accepted and then ignored, or misread."""

from synthparity.validation.fault import Fault, misconfigured

FAULTS = (
    Fault("ignored-rules", "`rules` have no effect", "rules", misconfigured(rules={}, rvalues={})),
    Fault("modelled-passive", "cart in place of formulas", "passive", misconfigured(method="cart")),
    Fault(
        "ignored-constraints",
        "`constraints` have no effect",
        "constraints",
        misconfigured(constraints=()),
    ),
    Fault("ignored-spike", "`semicont` has no effect", "semicont", misconfigured(semicont={})),
    Fault("unsmoothed", "`smoothing` has no effect", "smoothing", misconfigured(smoothing="")),
    Fault(
        "one-smoother",
        "density in place of every smoother",
        "smoothing",
        misconfigured(smoothing="density"),
    ),
    Fault(
        "ungrouped",
        "`numtocat` has no effect",
        "numtocat",
        misconfigured(numtocat=(), catgroups=5),
    ),
    Fault(
        "ignored-minnumlevels",
        "`minnumlevels` has no effect",
        "minnumlevels",
        misconfigured(minnumlevels=1),
    ),
    Fault(
        "ignored-default-method",
        "R's own `default_method` in place of the one given",
        "default-method",
        misconfigured(default_method=("normrank", "logreg", "polyreg", "polr")),
    ),
    Fault("pooled-strata", "one model for all strata", "strata", misconfigured(strata=())),
    Fault(
        "modelled-collinear",
        "a collinear column drawn without its source",
        "collinear",
        misconfigured(method={"months": "sample"}, predictor_matrix={"weight": ["age"]}),
    ),
    Fault(
        "resampled-real",
        "real columns are synthesized too",
        "real-columns",
        misconfigured(method="cart"),
    ),
    Fault(
        "released-unused",
        "`drop_not_used` has no effect",
        "dropped",
        misconfigured(drop_not_used=False),
    ),
    Fault(
        "released-predictor",
        "`drop_pred_only` has no effect",
        "dropped",
        misconfigured(drop_pred_only=False),
    ),
)
