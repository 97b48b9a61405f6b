"""The thresholds by which a release is judged."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field

from synthparity.errors import InputError
from synthparity.settings import Settings
from synthparity.spec.files import read_settings

FORMAT = 1


def _share(default: float, description: str) -> Any:
    return Field(default=default, ge=0, le=1, description=description)


Auc = Annotated[float, Field(ge=0.5, le=1)]


class Policy(Settings):
    """What a data owner accepts. ``docs/audit.md`` gives the reason for each default.

    A margin of validity or utility is added to what a second real sample would score. The limits
    on disclosure do not widen for a small table.

    Examples
    --------
    >>> Policy(membership_auc=0.55).membership_auc
    0.55
    """

    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    invalid_rows: float = _share(0.01, "Share of rows that may break one type, range or relation")
    lost_category_rows: float = Field(
        default=10, gt=0, description="A category must appear if this many rows of it are expected"
    )
    missing_share: float = _share(0.07, "Margin on a share of missing values")

    marginal_share: float = _share(0.07, "Margin on the share of a category, or below a value")
    correlation: float = Field(default=0.2, ge=0, le=2, description="Margin on a correlation")
    propensity_auc: Auc = Field(
        default=0.75, description="How well a model may tell synthetic rows from real ones"
    )
    accuracy_loss: float = _share(0.05, "Accuracy that a model trained on the release may lose")
    r2_loss: float = _share(0.15, "The same for a numeric target, in R squared")
    overlap_loss: float = Field(
        default=0.5, ge=0, description="Margin on the mean overlap of confidence intervals"
    )
    information_bits: float = Field(
        default=0.25, ge=0, description="Margin on an entropy or a mutual information"
    )

    chance_multiple: float = Field(
        default=2, ge=1, description="Copies may be this many times as common as chance matches"
    )
    exact_copies: int = Field(
        default=6, ge=0, description="Further exact matches allowed, of commonplace rows"
    )
    near_copies: float = _share(0.01, "Further share of near matches allowed")
    passed_through: float = _share(0.25, "Row by row agreement allowed with a real column")
    lone_extremes: int = Field(
        default=0, ge=0, description="Real minima and maxima allowed, beyond chance"
    )
    replicated_uniques: float = _share(0.1, "Excess share of members singled out on the keys")
    attribute_advantage: float = _share(0.15, "Excess share of right guesses about members")
    membership_auc: Auc = Field(
        default=0.6, description="How well the best attack may tell members from other people"
    )

    def laxer(self) -> list[str]:
        """Name the settings that let more through than their defaults."""
        fields = type(self).model_fields
        return [name for name, field in fields.items() if getattr(self, name) > field.default]


def as_policy(policy: Policy | str | Path | None) -> Policy:
    """Give a Policy from one, from a TOML file of its settings, or from nothing."""
    if policy is None or isinstance(policy, Policy):
        return policy or Policy()
    if not isinstance(policy, str | Path):
        raise InputError(f"`policy` must be a Policy or a path, not {type(policy).__name__}.")
    if not (path := Path(policy).expanduser()).is_file():
        raise InputError(f"There is no policy file {path}.")
    if not path.read_bytes().strip():  # A failed export must not quietly mean the defaults.
        raise InputError(f"{path} is empty. Write its settings, or give no policy.")
    return read_settings(path, Policy, FORMAT)
