"""R synthpop's measures, for tables from any generator.

Each takes ``original``, a DataFrame or a path, and ``synthetic``: the same, a list of them, or a
result of ``syn``. Columns and categories are matched by name. ``docs/measures.md`` has more.
"""

from synthparity.api.alignment import synorig_compare
from synthparity.api.control import sdc
from synthparity.api.risk import disclosure, multi_disclosure, replicated_uniques
from synthparity.api.utility import compare, utility_gen, utility_tab, utility_tables

__all__ = [
    "compare",
    "disclosure",
    "multi_disclosure",
    "replicated_uniques",
    "sdc",
    "synorig_compare",
    "utility_gen",
    "utility_tab",
    "utility_tables",
]
