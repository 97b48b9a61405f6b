"""Protection: a step around the faithful model of either engine."""

from synthparity.synth.protection.model import protect

__all__ = ["protect"]
