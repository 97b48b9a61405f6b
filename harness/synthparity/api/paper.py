"""The measures of Chandra et al. (2022), "Impacts of Data Synthesis", for any generator."""

from collections.abc import Hashable
from dataclasses import replace

from synthparity.api.pairing import Codes, Source, Synthetic, pair
from synthparity.measures import embedding, model_comparison
from synthparity.measures import paper_standard as standard
from synthparity.measures.arguments import inner_fraction, one_of, whole_number
from synthparity.measures.prediction import MODELS, ModelName
from synthparity.table.files import as_frame


def compare_models(
    original: Source,
    synthetic: Synthetic,
    target: Hashable,
    *,
    holdout: Source | None = None,
    model: ModelName = "forest",
    repeats: int = 10,
    train_share: float = 0.7,
    cont_na: Codes | None = None,
    seed: int = 0,
) -> model_comparison.ModelComparison:
    """Train and test one model on repeated splits of each table, and t-test the scores.

    Classes give accuracy, confusion matrices, F1 and ROC curves. Numbers give R² and RMSE.

    Parameters
    ----------
    holdout
        Real rows that the synthesizer never saw. Every model is tested on them too.
    model
        ``"forest"`` or ``"boosting"``, at scikit-learn's defaults.

    Examples
    --------
    >>> import pandas as pd
    >>> real = pd.DataFrame({"age": [30, 70] * 20, "retired": ["no", "yes"] * 20})
    >>> compare_models(real, real, "retired", repeats=2).to_frame()["accuracy"].tolist()
    [1.0, 1.0]
    """
    one_of(model, "model", MODELS)
    train_share = inner_fraction(train_share, "train_share", 0.7)
    pairing = pair(original, synthetic, cont_na)
    tables, unseen = pairing.encoded(), None
    if holdout is not None:
        frames = (*pairing.synthetic, as_frame(holdout, pairing.spec.read))
        tables = replace(pairing, synthetic=frames).encoded(tables.schema.names)
        tables, unseen = replace(tables, synthetic=tables.synthetic[:-1]), tables.synthetic[-1]
    return model_comparison.compare_models(
        tables,
        str(target),
        unseen,
        model=model,
        repeats=whole_number(repeats, "repeats", 2),
        train_share=train_share,
        seed=whole_number(seed, "seed", 0),
    )


def paper_standard(
    original: Source,
    synthetic: Synthetic,
    target: Hashable | None = None,
    *,
    model: ModelName = "forest",
    repeats: int = 10,
    cont_na: Codes | None = None,
    seed: int = 0,
) -> standard.PaperStandard:
    """Apply the paper's rule, that every p-value be at least 0.05, and measure information.

    Each column of numbers gets the Kolmogorov-Smirnov and Cucconi tests, and every column its
    entropy. A ``target`` adds ``compare_models`` and the mutual information with the other
    columns. A verbatim copy meets the rule, so use ``audit`` to judge a release.

    Examples
    --------
    >>> import pandas as pd
    >>> real = pd.DataFrame({"age": [20, 30, 40, 50, 60] * 20})
    >>> paper_standard(real, [real, real + 25]).met
    (True, False)
    """
    tables, models = pair(original, synthetic, cont_na).encoded(), None
    seed = whole_number(seed, "seed", 0)
    if target is not None:
        one_of(model, "model", MODELS)
        models = model_comparison.compare_models(
            tables, str(target), model=model, repeats=whole_number(repeats, "repeats", 2), seed=seed
        )
    return standard.paper_standard(tables, models, seed=seed)


def embed(
    original: Source,
    synthetic: Synthetic,
    target: Hashable | None = None,
    *,
    max_rows: int = embedding.MAX_ROWS,
    cont_na: Codes | None = None,
    seed: int = 0,
) -> embedding.Embedding:
    """Place up to ``max_rows`` rows of each table in one shared UMAP.

    ``target`` is kept out of the map, so that it can colour the points. The first call in a
    process is slow, because UMAP compiles itself.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> real = load_iris(as_frame=True).frame
    >>> embed(real, real[::2], "target").density(20).shape  # doctest: +SKIP
    (2, 20, 20)
    """
    return embedding.embed(
        pair(original, synthetic, cont_na).encoded(),
        None if target is None else str(target),
        max_rows=whole_number(max_rows, "max_rows", 5),
        seed=whole_number(seed, "seed", 0),
    )
