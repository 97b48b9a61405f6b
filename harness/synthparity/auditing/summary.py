"""What an audit's result says besides its checks."""

from typing import Any

from synthparity.auditing.evidence import Evidence
from synthparity.auditing.judging import listing
from synthparity.auditing.keys import keys_of
from synthparity.measures.statistic import unmeasured_columns

FORMAT = 1


def describe(evidence: Evidence) -> dict[str, Any]:
    """Give the sizes, the choices, and the ``remarks`` that belong beside the verdict."""
    schema, keys = evidence.original.schema, evidence.kept(keys_of)
    outsiders = "holdout" if evidence.holdout else "reruns" if evidence.reruns else None
    remarks = []
    if laxer := evidence.policy.laxer():
        remarks.append(f"The policy is laxer than the default in {listing(laxer, len(laxer))}.")
    if outsiders == "reruns":
        remarks.append(
            "The attacks and the accuracy describe the procedure, rerun on splits of the "
            "original, rather than this very file."
        )
    if evidence.keys is None:
        remarks.append(f"No keys were given, so an attacker is taken to know {listing(keys, 6)}.")
    if evidence.target is None:
        remarks.append("No target was given, so no model was compared.")
    return {
        "remarks": remarks,
        "rows": {
            "original": evidence.original.n_rows,
            "holdout": evidence.holdout and evidence.holdout.n_rows,
            "releases": [release.n_rows for release in evidence.releases],
        },
        "columns": [column.name for column in evidence.columns],
        "identifiers": [column.name for column in unmeasured_columns(schema)],
        "outsiders": outsiders,
        "target": evidence.target,
        "keys": list(keys),
        "policy": evidence.policy.model_dump(),
    }
