"""The results of ``disclosure`` and ``multi_disclosure``."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from synthparity.measures.result import Block, Mean, Result, Scores

IDENT = ("UiO", "UiS", "UiOiS", "repU")
ATTRIB = ("Dorig", "Dsyn", "iS", "DiS", "DiSCO", "DiSDiO", "max_denom", "mean_denom")
CAPS = ("baseCAPd", "CAPd", "CAPs", "DCAP", "TCAP")
YARDSTICK = {"DiSCO": "Dorig", "DiSDiO": "Dorig", "DCAP": "CAPd"}
"""What the original itself scores, for each measure by which targets can be ranked."""


@dataclass(frozen=True)
class CommonLevel:
    """A target level that makes up nearly all correct disclosures, so could be guessed anyway."""

    synthesis: int
    level: str
    PctLevelAll: float
    totalDisclosive: int
    nLevelDis: int
    PctLevelDis: float


@dataclass(frozen=True)
class CommonPair:
    """A target level that nearly everyone with one key's level has, so may be common knowledge."""

    synthesis: int
    level: str
    key: str
    key_level: str
    npairs: int
    key_target_total: int
    key_total: int
    PctTargetKeyLevel: float


@dataclass(frozen=True, eq=False, repr=False)
class Disclosure(Scores):
    """Identity and attribute disclosure of one target, in percent of the original's rows.

    ``UiS``, ``Dsyn`` and ``CAPs`` are of the synthetic rows, ``TCAP`` is of the original rows whose
    keys are in the synthesis, and the two ``denom`` are counts. Each attribute is a mean over the
    syntheses.
    """

    measure = "disclosure"
    keys: tuple[str, ...]
    target: str
    check_1way: tuple[CommonLevel, ...]
    check_2way: tuple[CommonPair, ...]

    UiO, UiS, UiOiS, repU = Mean(), Mean(), Mean(), Mean()
    Dorig, Dsyn, iS, DiS, DiSCO, DiSDiO = Mean(), Mean(), Mean(), Mean(), Mean(), Mean()
    max_denom, mean_denom = Mean(), Mean()
    baseCAPd, CAPd, CAPs, DCAP, TCAP = Mean(), Mean(), Mean(), Mean(), Mean()

    @property
    def ident(self) -> pd.DataFrame:
        """The identity measures of each synthesis."""
        return self.to_frame()[list(IDENT)]

    @property
    def attrib(self) -> pd.DataFrame:
        """The attribute measures of each synthesis."""
        return self.to_frame()[list(ATTRIB)]

    @property
    def allCAPs(self) -> pd.DataFrame:
        """The correct attribution probabilities of each synthesis."""
        return self.to_frame()[list(CAPS)]

    @property
    def n_common_pairs(self) -> int:
        """How many different pairs ``check_2way`` lists."""
        return len({(pair.level, pair.key, pair.key_level) for pair in self.check_2way})

    def _blocks(self) -> Iterator[Block]:
        yield f"Disclosure of {self.target} from {', '.join(self.keys)}, in % of original rows"
        yield self._shown("UiO", "repU", "Dorig", "DiSCO", "CAPd", "DCAP")
        yield "UiO: unique on the keys in the original. repU: also unique in the synthesis."
        yield "Dorig: the original gives away their value. DiSCO: the synthesis does, correctly."
        yield "CAPd, DCAP: the chance of a right guess from the original, and from the synthesis."
        if self.check_1way:
            yield "Nearly all disclosures are of one level of the target: see `.check_1way`."
        if self.check_2way:
            yield "Some disclosures follow from a single key: see `.check_2way`."


@dataclass(frozen=True, eq=False, repr=False)
class MultiDisclosure(Result):
    """The ``Disclosure`` of several targets from the same keys. Index it by a target's name."""

    measure = "multi_disclosure"
    keys: tuple[str, ...]
    attrib_meas: str
    disclosures: tuple[Disclosure, ...]
    notes: tuple[str, ...]

    def __getitem__(self, target: object) -> Disclosure:
        return {found.target: found for found in self.disclosures}[str(target)]

    @property
    def UiO(self) -> float:
        """The percentage of original rows that are unique on the keys."""
        return self.disclosures[0].UiO

    @property
    def repU(self) -> float:
        """The percentage that are unique in a synthesis too, as a mean over the syntheses."""
        return self.disclosures[0].repU

    def to_frame(self) -> pd.DataFrame:
        """Give a row per target, by rising ``attrib_meas``, beside what the original scores."""
        names = (YARDSTICK[self.attrib_meas], self.attrib_meas)
        rows = [
            (*(getattr(one, name) for name in names), bool(one.check_1way), one.n_common_pairs)
            for one in self.disclosures
        ]
        index = pd.Index([one.target for one in self.disclosures], name="target")
        frame = pd.DataFrame(rows, index, [*names, "check_1way", "Npairs"])
        return frame.sort_values(self.attrib_meas, kind="stable")

    @property
    def attrib_table(self) -> pd.DataFrame:
        """R's name for ``to_frame()``."""
        return self.to_frame()

    def _blocks(self) -> Iterator[Block]:
        yield f"Disclosure from {', '.join(self.keys)}, in % of original rows"
        yield f"Unique in the original (UiO): {self.UiO:.2f}. Replicated (repU): {self.repU:.2f}."
        yield self.to_frame().rename_axis(None)
        yield from self.notes
