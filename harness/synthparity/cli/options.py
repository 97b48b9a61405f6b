"""Options that several commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

if TYPE_CHECKING:
    from synthparity.spec import Spec

_READING = "Reading the data"

Cases = Annotated[list[str] | None, Parameter(negative=())]
RSource = Annotated[Literal["live", "recorded"] | None, Parameter(name="--r")]


def split_names(text: str | None) -> list[str] | None:
    """Read columns given as A,B."""
    return None if text is None else [name.strip() for name in text.split(",")]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class SpecOptions:
    """How the data is read and synthesized.

    Parameters
    ----------
    spec
        A TOML spec, as `init` writes.
    seed
        Makes the run repeatable. Keep it as secret as the data.
    encoding
        The text encoding of the input, if it is not UTF-8.
    separator
        What separates cells, if the file leaves doubt: , ; | or tab.
    decimal
        The decimal mark, if the file leaves doubt: . or ,
    day_first
        The order in dates such as 01/02/2024, if the file leaves doubt.
    sheet
        The sheet of a workbook, or the data frame of an .rda file, if there are several.
    """

    spec: Path | None = None
    seed: int | None = None
    encoding: Annotated[str | None, Parameter(group=_READING)] = None
    separator: Annotated[str | None, Parameter(group=_READING)] = None
    decimal: Annotated[str | None, Parameter(group=_READING)] = None
    day_first: Annotated[bool | None, Parameter(group=_READING, negative="--month-first")] = None
    sheet: Annotated[str | None, Parameter(group=_READING)] = None

    def inputs(self, *others: Path | None) -> list[Path]:
        """Give the files that a command reads and must spare: the spec, and ``others``."""
        return [path for path in (*others, self.spec) if path]

    def load(self, **changes: Any) -> "Spec":
        """Give the spec file's Spec, with these options and the ``changes`` that are not None."""
        from synthparity.spec import Spec
        from synthparity.spec.files import load_spec

        spec = load_spec(self.spec) if self.spec else Spec()
        reading = {
            "encoding": self.encoding,
            "separator": "\t" if self.separator in ("tab", "\\t") else self.separator,
            "decimal": self.decimal,
            "day_first": self.day_first,
            "sheet": self.sheet,
        }
        if given := {key: value for key, value in reading.items() if value is not None}:
            changes["read"] = spec.read.changed(**given)
        changes["seed"] = self.seed
        return spec.changed(**{key: value for key, value in changes.items() if value is not None})


NO_OPTIONS = SpecOptions()
