"""What every released row must obey: rules, passive formulas, constraints and denominators."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from synthparity.errors import InputError
from synthparity.spec import columns
from synthparity.spec.expressions import condition, formula, located
from synthparity.spec.model import Spec
from synthparity.spec.syntax import quote_name
from synthparity.spec.terms import Term
from synthparity.table import Column, Schema, Table


@dataclass(frozen=True, eq=False)
class Rules:
    """One column's conditions, and the encoded value that each gives it."""

    conditions: tuple[Term, ...]
    values: tuple[float, ...]

    def __call__(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        """Give a mask of the rows that meet a condition, and their values. The last rule wins."""
        ruled, cells = np.zeros(table.n_rows, bool), np.empty(table.n_rows)
        for term, value in zip(self.conditions, self.values, strict=True):
            holds = term(table) == 1
            ruled |= holds
            cells[holds] = value
        return ruled, cells[ruled]


@dataclass(frozen=True, eq=False)
class Formula:
    """How a passive column follows from others."""

    column: Column
    term: Term

    def __call__(self, table: Table) -> np.ndarray:
        """Give the cells, at the column's precision; missing where it can hold no such value."""
        cells = self.term(table)
        if self.column.is_factor:
            return np.where(cells >= 0, cells, np.nan)
        return self.column.round(np.where(np.isinf(cells), np.nan, cells))


class Requirements:
    """A Spec's requirements, checked against a schema. It is false if there are none.

    Tables are read by column name, so they may hold further columns.

    Attributes
    ----------
    rules, formulas
        By column name.
    constraints
        By their text. Each count's ``count <= denominator`` is among them.
    """

    def __init__(self, spec: Spec, schema: Schema) -> None:
        self._methods = methods = columns.asked_methods(spec, schema)
        self._turns = columns.turns(spec, schema)
        codes = columns.missing_codes(spec, schema)
        self.formulas = {
            name: Formula(schema[name], formula(method, schema[name], schema, codes))
            for name, method in methods.items()
            if columns.is_passive(method)
        }
        for name, found in self.formulas.items():
            self._check_order("formula", name, found.term.columns)
        self.rules: dict[str, Rules] = {}
        for name in dict.fromkeys([*spec.rules, *spec.rvalues]):
            column = schema.columns[schema.index(name, "`rules` or `rvalues`")]
            texts, values = spec.rules.get(name, ()), spec.rvalues.get(name, ())
            if len(texts) != len(values):
                raise InputError(
                    f"`{name}` has {len(texts)} `rules` but {len(values)} `rvalues`. "
                    "Give one value for each rule."
                )
            where = f"the rule for `{name}`"
            terms = tuple(condition(text, schema, codes, where, order_codes=True) for text in texts)
            if terms:
                self._check_takes_rules(name, spec)
                self._check_order("rule", name, [n for term in terms for n in term.columns])
                self.rules[name] = Rules(terms, tuple(_encoded(column, v) for v in values))
        for count, trials in spec.denom.items():
            self._check_order("denominator", count, [trials])
        for name, method in methods.items():
            if group := columns.group_of(method):
                self._check_order("method nested", name, [group])
        self._asked = spec.constraints
        bounds = [f"{quote_name(a)} <= {quote_name(b)}" for a, b in spec.denom.items()]
        self.constraints = {
            text: condition(text, schema, codes, describe(text), order_codes=False)
            for text in (*spec.constraints, *bounds)
        }

    def __bool__(self) -> bool:
        return bool(self.rules or self.formulas or self.constraints)

    def enforce(self, table: Table) -> Table:
        """Give a table with the rules' values set and the passive columns recomputed."""
        if not (self.rules or self.formulas):
            return table
        table = Table(table.schema, table.values.copy())
        for name in sorted([*self.rules, *self.formulas], key=self._turns.__getitem__):
            if name in self.formulas:
                table[name][:] = self.formulas[name](table)
            else:
                ruled, cells = self.rules[name](table)
                table[name][ruled] = cells
        return table

    def outcomes(self, table: Table) -> np.ndarray:
        """Give (constraints, rows) with 1 for true, 0 for false and NaN for unknown."""
        found = [term(table) for term in self.constraints.values()]
        return np.array(found).reshape(len(found), table.n_rows)

    def met(self, table: Table) -> np.ndarray:
        """Tell which rows break no constraint. One that a missing value leaves open is met."""
        return np.asarray((self.outcomes(table) != 0).all(axis=0))

    def notes(self, original: Table) -> tuple[str, ...]:
        """Say in a plan which constraints are met, and whether the original meets them."""
        return tuple(
            f"Every row meets {describe(text)}"
            + (", though the original does not." if 0 in self.constraints[text](original) else ".")
            for text in self._asked
        )

    def _check_order(self, what: str, name: str, used: Iterable[str]) -> None:
        for other in used:
            if other == name:
                raise InputError(
                    f"The {what} for `{name}` uses `{name}` itself. Use other columns."
                )
            if self._methods[other] and self._turns[other] >= self._turns.get(name, np.inf):
                raise InputError(
                    f"The {what} for `{name}` uses `{other}`, which is synthesized later. "
                    f"Move `{other}` before `{name}` in `visit_sequence`."
                )

    def _check_takes_rules(self, name: str, spec: Spec) -> None:
        method = self._methods[name]
        if not method:
            reason = "it is not synthesized. Synthesize it, or remove the rule"
        elif columns.is_passive(method):
            reason = "it is passive. Put the rule in its formula, with ifelse()"
        elif name in spec.event.values():
            reason = "it is drawn with its survival time. Use `constraints`"
        elif method in columns.JOINT and name not in spec.numtocat:
            reason = f"{method} draws it with other columns. Use `structzero` or `constraints`"
        else:
            return
        raise InputError(f"`{name}` cannot have a rule, as {reason}.")


def describe(constraint: str) -> str:
    """Name a constraint in a message."""
    return f"the constraint {constraint if len(constraint) <= 100 else constraint[:97] + '...'}"


def _encoded(column: Column, value: Any) -> float:
    with located(f"`rvalues` of `{column.name}`"):
        if column.is_factor and value is not None and column.find_level(value) is None:
            raise InputError(
                f"`{value}` is not one of its categories. Correct it, or add it to the column's "
                "`levels` under `columns`."
            )
        number = column.number_of(value)
        if np.isinf(number) or (column.scale.form == "integer" and number % 1 > 0):
            raise InputError(f"the column cannot hold {value}. Give a value of the column's type.")
        return number
