"""The Spec that drives both engines, and what an engine must provide."""

from synthparity.spec.engine import Draw, Engine, Model
from synthparity.spec.model import Spec
from synthparity.spec.plan import ColumnPlan, Plan

__all__ = ["ColumnPlan", "Draw", "Engine", "Model", "Plan", "Spec"]
