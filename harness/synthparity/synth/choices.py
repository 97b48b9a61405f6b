"""Each column's method and predictors, settled in the order in which R's ``syn()`` does it."""

from collections import defaultdict

import numpy as np

from synthparity.errors import InputError
from synthparity.spec import ColumnPlan, Plan, Spec, columns
from synthparity.spec.columns import JOINT, group_of, is_passive
from synthparity.spec.requirements import Requirements
from synthparity.synth.collinear import Relation, find_relations
from synthparity.synth.methods.registry import FOR_FACTORS, FOR_NUMBERS, find_method
from synthparity.synth.variables import Layout, Variable
from synthparity.table import Table
from synthparity.table.infer import is_constant
from synthparity.table.ordering import numbered

_WITHOUT_PREDICTORS = ("", "sample", "constant")


def check_method_names(spec: Spec, asked: dict[str, str]) -> None:
    """Refuse an unknown method or option, whether or not the plan comes to use it."""
    named = {m for m in asked.values() if not (is_passive(m) or group_of(m))} - {"", "parametric"}
    if "default_method" in spec.model_fields_set:
        named |= {*spec.default_method}
        if misplaced := {*spec.default_method} & {*JOINT, "nested", "survctree"}:
            raise InputError(f"`default_method` cannot hold {min(misplaced)}. Give it in `method`.")
    for method in sorted(named | {*spec.options}):
        find_method(method).options(**spec.options.get(method, {}))


class Choices:
    """What is done to each column of one table or stratum.

    Attributes
    ----------
    methods, predictors, notes
        By column name. Predictors are in column order.
    relations
        How each collinear column is derived.
    block
        The columns that ``catall`` or ``ipf`` draws together.
    """

    def __init__(
        self, original: Table, spec: Spec, layout: Layout, requirements: Requirements
    ) -> None:
        self._original, self._spec, self._layout = original, spec, layout
        self.visited = columns.visit_sequence(spec, original.schema)
        self.asked = columns.asked_methods(spec, original.schema)
        self.methods = dict(self.asked)
        self.notes: dict[str, list[str]] = defaultdict(list)
        self.block = self._find_block()
        self._constant = self._find_constant()
        self.predictors = self._find_predictors(requirements)
        for name in self.visited:
            self._settle(name)
        self.relations = self._find_relations()
        for time, event in spec.event.items():
            self.methods[event] = self.methods[time].replace("constant", "sample")
            self.notes[event].append(f"drawn with {time}, from the same donor")

    def plan(self) -> Plan:
        """Give the record of the choices and notes so far."""
        plans = tuple(
            ColumnPlan(name, method, self.predictors[name], tuple(dict.fromkeys(self.notes[name])))
            for name, method in self.methods.items()
        )
        return Plan(plans, self.visited)

    def default_for(self, variable: Variable) -> str:
        """Give the entry of ``default_method`` that suits a variable."""
        numeric, binary, unordered, ordered = self._spec.default_method
        if variable.n_levels <= 2:
            return binary if variable.n_levels else numeric
        return ordered if variable.column.kind == "ordered" else unordered

    def _variable(self, name: str) -> Variable:
        return self._layout.variables[self._layout.parts[name].modelled]

    def _change(self, name: str, method: str, why: str) -> None:
        self.methods[name] = method
        self.notes[name].append(why)

    def _find_block(self) -> tuple[str, ...]:
        block = tuple(name for name in self.visited if self.methods[name] in JOINT)
        if len({self.methods[name] for name in block}) > 1:
            raise InputError("`catall` and `ipf` cannot both be used. Choose one of them.")
        if block != self.visited[: len(block)]:
            raise InputError(
                f"The columns with the method {self.methods[block[0]]} must come first in "
                f"`visit_sequence`. Move `{block[-1]}` to the front with the others."
            )
        if len(block) == 1:
            self._change(block[0], "sample", "alone in its cross-table, so sampled")
            return ()
        return block

    def _find_constant(self) -> set[str]:
        values = self._layout.features.values
        constant = {
            name
            for name, parts in self._layout.parts.items()
            if parts.indicator is None and is_constant(values[parts.value])
            if name not in self.block and not is_passive(self.methods[name])
        }
        for name in constant.intersection(self.visited):
            if self.methods[name]:
                self._change(
                    name, "constant", "one value throughout, so copied and predicts nothing"
                )
        return constant

    def _find_predictors(self, requirements: Requirements) -> dict[str, tuple[str, ...]]:
        spec, methods = self._spec, self.methods
        wanted = columns.asked_predictors(spec, self._original.schema)
        groups = {name: group for name in methods if (group := group_of(methods[name]))}
        barred = self._constant | {name for name in methods if self.asked[name] == "survctree"}
        # As in R, a nested column that has its own nested column predicts only that one.
        barred |= {group for group in groups.values() if group in groups}
        predictors: dict[str, tuple[str, ...]] = dict.fromkeys(methods, ())
        pending = {name for name in methods if methods[name]}
        for name in self.visited:
            if name in groups:
                used = {groups[name]}
            elif name in requirements.formulas:
                used = set(requirements.formulas[name].term.columns)
            elif methods[name] in _WITHOUT_PREDICTORS:
                used = set()
            else:
                used = wanted[name] - barred - {name, spec.denom.get(name, name)}
            if late := used & pending:
                self.notes[name].append(f"cannot use {', '.join(sorted(late))}, synthesized later")
            used -= late
            predictors[name] = tuple(other for other in methods if other in used)
            pending -= {name, spec.event.get(name, name)}
        return predictors

    def _settle(self, name: str) -> None:
        """Make a column's method one that its type and predictors allow."""
        method, variable = self.methods[name], self._variable(name)
        if method in _WITHOUT_PREDICTORS or is_passive(method):
            return
        if group_of(method):
            self.methods[name] = "nested"
            return
        is_count = name in self._spec.denom and not variable.n_levels
        if not (self.predictors[name] or name in self.block or is_count):
            self._change(name, "sample", "no predictors, so sampled")
            return
        if method == "parametric":
            method = self.methods[name] = self.default_for(variable)
        is_recoded = variable.n_levels and not variable.column.is_factor
        if is_recoded and not self._layout.parts[name].grouped:
            self.notes[name].append("few distinct numbers, so modelled as categories")
            if method == "survctree":
                self.methods[name] = "sample"
            elif method in FOR_NUMBERS or name in self._spec.denom:
                is_pair = variable.n_levels == 2 and not np.isnan(self._original[name]).any()
                self.methods[name] = self._spec.default_method[1 if is_pair else 2]
        if not is_count:
            self.check_suits(self.methods[name], self._layout.parts[name].modelled)

    def check_suits(self, method: str, position: int) -> None:
        """Refuse a method that cannot draw the variable at this position."""
        variable = self._layout.variables[position]
        if not variable.n_levels:
            if method not in FOR_FACTORS:
                return
            problem = "is for categories. Use cart or normrank, or group it with `numtocat`"
        elif method in FOR_NUMBERS:
            problem = "is for numbers, but this is modelled as categories. Use cart or polyreg"
        elif method == "logreg" and len(numbered(self._layout.features.values[position])[0]) > 2:
            problem = "takes two categories, and missing counts as one. Use polyreg or cart"
        else:
            return
        raise InputError(f"The method {method} for `{variable.name}` {problem}.")

    def _find_relations(self) -> dict[str, Relation]:
        spec, methods, predictors = self._spec, self.methods, self.predictors
        involved = {other for name, used in predictors.items() if used for other in (name, *used)}
        order = [name for name in methods if not methods[name]]
        order += [name for name in self.visited if methods[name]]
        names = [n for n in order if n in involved and not self._layout.parts[n].grouped]
        derivable = {name for name in names if methods[name] and not is_passive(methods[name])}
        derivable -= {*self.block, *spec.event, *spec.denom}
        relations = find_relations(self._original, self._layout, names, derivable)
        silent = {name for name, relation in relations.items() if not relation.own_gaps}
        for name, method in methods.items() if silent else ():
            if method != "nested" and not is_passive(method):
                stand_ins = {relations[n].source for n in predictors[name] if n in silent}
                used = stand_ins.union(predictors[name]) - silent
                predictors[name] = tuple(other for other in methods if other in used)
        for name, relation in relations.items():
            self._change(name, "collinear", f"repeats {relation.source}, so derived from it")
            used = {relation.source, *(predictors[name] if relation.own_gaps else ())}
            predictors[name] = tuple(other for other in methods if other in used)
        return relations
