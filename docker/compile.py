"""Runs every kernel and UMAP once, so that the image holds them compiled."""

import synthparity
from synthparity.validation.datasets import clinic

table = clinic(1000)
original, holdout = table[:500], table[500:]
for method in ("cart", "ctree", "rf", "ranger", "parametric"):
    for proper in (False, True):
        made = synthparity.syn(original, method=method, proper=proper, seed=1)
synthparity.syn(original[["ward", "outcome"]], method="ipf", seed=1)
synthparity.utility_gen(original, made)
synthparity.validate(case="cart", replicates=4).to_html()
synthparity.audit(original, made, holdout, target="outcome", umap=True).to_html()
