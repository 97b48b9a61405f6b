"""What the figures of every report share."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib
from matplotlib.figure import Figure

from synthparity.printable import printable

VERDICT_COLOURS = {"pass": "#1b7a43", "review": "#b36b00", "fail": "#b3261e"}
ORIGINAL, SYNTHETIC, R = "#1a3c5a", "#e69f00", "#2b8cbe"

_STYLE = {
    "text.parse_math": False,  # A name such as "$x$" is text.
    "svg.fonttype": "none",
    "svg.hashsalt": "synthparity",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


class NotebookFigure(Figure):
    """Shows in a notebook even where pyplot has not been loaded."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


@contextmanager
def drawing(width: float, height: float) -> Iterator[Figure]:
    """Give an empty figure, in inches. Draw it and call :func:`data_uri` inside the block."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        # The browser sets the text, with fonts that have these glyphs.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield Figure(figsize=(width, height), layout="constrained")


def data_uri(figure: Figure, format: str = "svg") -> str:
    """Give the ``src`` of an ``<img>``. Use ``"png"`` for thousands of marks."""
    image = io.BytesIO()
    metadata = {"Date": None, "Creator": None} if format == "svg" else {"Software": None}
    figure.savefig(image, format=format, dpi=130, metadata=metadata)
    kind = "svg+xml" if format == "svg" else format
    return f"data:image/{kind};base64,{base64.b64encode(image.getvalue()).decode()}"


def label(text: object, longest: int = 32) -> str:
    """Shorten a user's text for a figure, without the characters that SVG cannot hold."""
    clean = printable(str(text))
    return clean if len(clean) <= longest else clean[: longest - 1] + "\N{HORIZONTAL ELLIPSIS}"


def one_line(text: str, longest: int) -> str:
    """Give a :func:`label` for a figure outside :func:`drawing`, where "$" starts mathematics."""
    return label(" ".join(text.split()), longest).replace("$", r"\$")
