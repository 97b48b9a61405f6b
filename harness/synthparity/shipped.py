"""Where the R code and the recorded R outputs lie, in a wheel or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "_shipped" if (_PACKAGE / "_shipped").is_dir() else _PACKAGE.parents[1]

R_CODE = _ROOT / "r"
REFERENCES = _ROOT / "reference_outputs"
