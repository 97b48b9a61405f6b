"""Synthesis methods: a file for each family, all behind one registry."""

from synthparity.synth.methods.registry import Fitted, Task, find_method, register_method

__all__ = ["Fitted", "Task", "find_method", "register_method"]
