"""Users' text on one line, for figures, files and exports."""


def printable(text: str) -> str:
    """Put a space for each line break, control or other character that cannot be shown."""
    return "".join(character if character.isprintable() else " " for character in text)
