"""Choosing a release: candidates, constraints found in the data, and the owner's record."""
