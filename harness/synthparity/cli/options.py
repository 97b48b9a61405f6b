"""Options that several commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cyclopts import Parameter

if TYPE_CHECKING:
    from synthparity.spec import Spec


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
    """

    spec: Path | None = None
    seed: int | None = None
    encoding: str | None = None

    def load(self, **changes: Any) -> "Spec":
        """Give the spec file's Spec, with these options and the ``changes`` that are not None."""
        from synthparity.spec import Spec
        from synthparity.spec.files import load_spec

        spec = load_spec(self.spec) if self.spec else Spec()
        if self.encoding:
            changes["read"] = spec.read.changed(encoding=self.encoding)
        changes["seed"] = self.seed
        return spec.changed(**{key: value for key, value in changes.items() if value is not None})


NO_OPTIONS = SpecOptions()
