"""The four families of measures by which releases are compared.

Each is prepared once from the original. It then names its ``statistics``, and gives their values
for any table with the same schema. Calls are safe from several threads.
"""

from synthparity.measures.accuracy import Accuracy
from synthparity.measures.correlations import Correlations
from synthparity.measures.information import Information
from synthparity.measures.kraskov import kraskov_mi
from synthparity.measures.marginals import Marginals
from synthparity.measures.statistic import Family, Statistic

__all__ = [
    "Accuracy",
    "Correlations",
    "Family",
    "Information",
    "Marginals",
    "Statistic",
    "kraskov_mi",
]
