"""The Python synthesizer: plan, methods and protection."""
