"""Trees, regressions and design matrices, on plain arrays."""
