"""Real R synthpop, in a worker process. Only that process imports rpy2."""

from synthparity.rbridge.calls import call, evaluate, versions, why_unavailable
from synthparity.rbridge.datasets import package_data
from synthparity.rbridge.engine import RModel, fit_r
from synthparity.rbridge.names import neutral_level, neutral_name

__all__ = [
    "RModel",
    "call",
    "evaluate",
    "fit_r",
    "neutral_level",
    "neutral_name",
    "package_data",
    "versions",
    "why_unavailable",
]
