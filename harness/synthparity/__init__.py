"""R synthpop's synthesizer in Python, a harness that checks it against R, and a release audit."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that `import synthparity` and `--help` stay quick.
_EXPORTS = {
    "errors": ("InputError", "RError", "SynthparityError"),
    "spec": ("Spec",),
    "spec.files": ("load_spec",),
    "table.files": ("read_table", "write_table"),
    "api.synthesis": ("Synthesizer", "syn"),
    "api.validation": ("record", "validate"),
    "api.drift": ("drift",),
    "api.measures": (
        "compare",
        "disclosure",
        "multi_disclosure",
        "replicated_uniques",
        "sdc",
        "synorig_compare",
        "utility_gen",
        "utility_tab",
        "utility_tables",
    ),
    "api.inference": ("compare_fit", "glm_synds", "lm_synds", "multinom_synds", "polr_synds"),
    "api.paper": ("compare_models", "embed", "paper_standard"),
    "api.reproduction": ("reproduce_paper",),
    "api.auditing": ("Policy", "audit"),
    "api.releasing": ("release", "remake"),
    "synth.methods": ("register_method",),
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
