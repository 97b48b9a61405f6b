"""Reading R's .rds and .rda files, without R."""

import bz2
import gzip
import lzma
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from synthparity.errors import InputError
from synthparity.table.formats.labelled import with_labels
from synthparity.table.formats.plain import whole_as_integers
from synthparity.table.formats.workbook import choose
from synthparity.table.infer import refuse_duplicates
from synthparity.table.limits import blocks, check_shape
from synthparity.table.notes import Notes, with_notes
from synthparity.table.settings import ReadSettings

_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}


def read(path: Path, settings: ReadSettings) -> pd.DataFrame:
    """Read the one data frame in a file, or the one that ``sheet`` names. Row names are dropped."""
    import rdata

    def convert(node: Any) -> Any:
        return rdata.conversion.convert(node, {}, default_encoding=settings.encoding)

    def attributes(node: Any) -> dict[str, Any]:
        return {convert(tag): value for tag, value in _pairs(node.attributes)}

    def classes(node: Any) -> list[str]:
        found = attributes(node).get("class")
        return [] if found is None else list(convert(found))

    what = str(path)
    # rdata warns of every class that it has no constructor for; the columns are built here.
    with warnings.catch_warnings(action="ignore"):
        top = rdata.parser.parse_data(_unpacked(path)).object
        named = {convert(tag): node for tag, node in _pairs(top)}
        frames = {k: v for k, v in (named or {"": top}).items() if "data.frame" in classes(v)}
        node = frames[choose(list(frames), settings.sheet if named else None, "data frame", what)]
        names = [str(name) for name in convert(attributes(node)["names"])]
        refuse_duplicates(names, what)
        check_shape(1, len(names), what)
        columns, notes = {}, {}
        for name, vector in zip(names, node.value, strict=True):
            given = attributes(vector)
            about = {key: convert(value) for key, value in given.items()}
            if "labels" in given and "names" in (inner := attributes(given["labels"])):
                about["label_names"] = convert(inner["names"])
            if vector.info.type.name == "VEC" or len(about.get("dim", ())) > 1 < about["dim"][-1]:
                raise InputError(f"Column `{name}` of {what} is a list or matrix. Flatten it in R.")
            cells = pd.Series(_cells(np.ma.ravel(convert(vector)), about))
            check_shape(len(cells), len(names), what)
            columns[name], notes[name] = with_labels(cells, _notes(about), ordered=False)
    return with_notes(pd.DataFrame(columns), notes)


def _unpacked(path: Path) -> bytes:
    with path.open("rb") as stream:
        opener = _OPENERS.get(stream.read(2), open)
    with opener(path, "rb") as stream:
        n_bytes = sum(map(len, blocks(stream, str(path))))
        stream.seek(0)
        data = stream.read(n_bytes)
    # The parser would unpack a second layer with no limit.
    if data[:2] in _OPENERS:
        raise InputError(f"{path} is compressed twice. Unpack it once.")
    return data


def _pairs(node: Any) -> Iterator[tuple[Any, Any]]:
    """Walk an R pairlist."""
    while node is not None and node.info.type.name == "LIST":
        yield node.tag, node.value[0]
        node = node.value[1]


def _cells(values: np.ma.MaskedArray, about: dict[str, Any]) -> Any:
    classes, gaps = list(about.get("class", ())), np.ma.getmaskarray(values)
    if "factor" in classes:
        levels = about["levels"].tolist()
        kept = [level for level in dict.fromkeys(levels) if level is not None]
        position = {level: at for at, level in enumerate(kept)}
        positions = np.array([-1, *(position.get(level, -1) for level in levels)])
        return pd.Categorical.from_codes(positions[values.filled(0)], kept, "ordered" in classes)
    if values.dtype.kind == "b":
        return pd.arrays.BooleanArray(values.data, gaps) if gaps.any() else values.data
    if values.dtype.kind not in "if":
        return values.data if values.dtype.kind == "c" else pd.array(values.tolist(), "str")
    if "integer64" in classes:
        integers = values.data.astype(float).view(np.int64)
        return pd.arrays.IntegerArray(integers, integers == np.iinfo(np.int64).min)
    # R's NA is a signalling NaN, on which arithmetic warns.
    numbers = values.data.astype(float)
    numbers[gaps | np.isnan(numbers)] = np.nan
    if "Date" in classes:
        return (numbers * 86_400e6).round().astype("M8[us]")
    if "POSIXct" in classes:
        zone = next(iter(about.get("tzone", ())), "") or "UTC"
        return pd.DatetimeIndex((numbers * 1e6).round().astype("M8[us]"), tz="UTC").tz_convert(zone)
    if "difftime" in classes:
        return (numbers * _SECONDS[about["units"][0]] * 1e6).round().astype("m8[us]")
    return whole_as_integers(numbers)


def _notes(about: dict[str, Any]) -> Notes:
    """Read the attributes that the haven package gives to SPSS and Stata columns."""

    def items(key: str) -> list[Any]:
        return np.ravel(about[key]).tolist() if key in about else []

    pairs = zip(items("labels"), items("label_names"), strict=False)
    span = items("na_range")
    return Notes(
        next(map(str, items("label")), None),
        tuple((code, text) for code, text in pairs if code == code),
        tuple(items("na_values")),
        ((span[0], span[1]),) if span else (),
    )
