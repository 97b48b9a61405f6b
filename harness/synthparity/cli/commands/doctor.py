"""``synthparity doctor``."""

from synthparity.cli.terminal import say


def command() -> int:
    """Say whether live R synthpop works and, if not, what is missing and how to get it."""
    from synthparity.api.doctor import doctor

    diagnosis = doctor()
    say(diagnosis)
    return 2 if diagnosis.problem else 0
