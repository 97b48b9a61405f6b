"""The measure level."""
