"""Many releases, each measured, in one table."""
