"""synthpop's screen for predictors that would make a fit singular. It applies to trees too."""

from collections.abc import Sequence

import numpy as np

from synthparity.fitting.design import Centred

_SAME_AS_RESPONSE = 0.99999
_EIGENVALUE_RATIO = 1e-5


class Screen:
    """Screens predictors on one set of fitting rows. Factors count as their level numbers."""

    def __init__(self, columns: Centred) -> None:
        products = columns.products[1:, 1:]
        # R drops a predictor whose variance is small in its own units (B1); only a constant
        # is dropped here.
        self._varies = products.diagonal() > 0
        length = np.sqrt(np.where(self._varies, products.diagonal(), 1))
        self._correlation = products / length / length[:, None]
        self._sound: set[int] = set()

    def __call__(
        self, response: int | None, predictors: Sequence[int]
    ) -> tuple[list[int], list[int]]:
        """Give the predictors to use, and the varying ones that are dropped as redundant.

        R also drops those that match the response. With ``None`` for it, they stay (S2).
        """
        varying = [j for j in predictors if self._varies[j]]
        kept = [
            j
            for j in varying
            if response is None or self._correlation[response, j] < _SAME_AS_RESPONSE
        ]
        while not self._is_sound(kept):
            loadings = np.abs(np.linalg.eigh(self._correlation[np.ix_(kept, kept)])[1][:, 0])
            # Twins load equally; rounding must not pick between them.
            del kept[int(np.argmax(loadings >= loadings.max() * (1 - 1e-9)))]
        return kept, sorted(set(varying) - set(kept))

    def _is_sound(self, variables: list[int]) -> bool:
        # No subset is worse conditioned than the whole, so one large set answers for many steps.
        if len(variables) < 2 or self._sound.issuperset(variables):
            return True
        eigenvalues = np.linalg.eigvalsh(self._correlation[np.ix_(variables, variables)])
        if is_sound := bool(eigenvalues[0] >= _EIGENVALUE_RATIO * eigenvalues[-1]):
            self._sound = set(variables)
        return is_sound
