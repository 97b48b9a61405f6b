"""The base of everything a user configures: frozen, strict about keys, plain about mistakes."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from synthparity.errors import InputError, unknown


class Settings(BaseModel):
    """A pydantic model whose mistakes arrive as one :class:`InputError`."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def __init__(self, /, **given: Any) -> None:
        try:
            super().__init__(**given)
        except ValidationError as error:
            raise _plain(error, type(self)) from None

    def changed(self, **changes: Any) -> Self:
        """Give a validated copy with some settings replaced."""
        kept = {name: getattr(self, name) for name in self.model_fields_set}
        return type(self)(**{**kept, **changes})


def _plain(error: ValidationError, model: type[BaseModel]) -> InputError:
    first = error.errors()[0]
    if first["type"] == "extra_forbidden":
        return unknown("setting", first["loc"][-1], model.model_fields)
    # A union adds its members' type names to the path.
    path = ".".join(str(part) for part in first["loc"] if "[" not in str(part) and part != "str")
    if cause := first.get("ctx", {}).get("error"):
        if path and str(cause).startswith("Setting `"):  # From a table inside this one.
            return InputError(str(cause).replace("`", f"`{path}.", 1))
        return InputError(f"Setting `{path}`: {cause}" if path else str(cause))
    return InputError(f"Setting `{path}`: {first['msg']}.")
