"""One module for each command; each defines ``command`` and imports nothing heavy at its top."""
