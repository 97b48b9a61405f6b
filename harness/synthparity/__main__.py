"""Runs the command line as ``python -m synthparity``."""

from synthparity.cli import main

if __name__ == "__main__":
    main()
