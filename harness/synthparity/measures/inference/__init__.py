"""Inference from synthetic data: fits by formula, their combination, and their comparison."""
