"""How much of a formula in normal form the solver is told. All else becomes an unknown function of its free elements.

That only forgets facts, so `unsat` for the text is `unsat` for the formulas.
"""

from typing import Any

from proofs.every_n.logic.normal_form import normal
from proofs.every_n.logic.subterms import operator_of
from proofs.logic.binders import Applied, Element, Sort, free_in, inside, instance
from proofs.logic.expressions import ZERO, Expr, Flag, Floor, Product, Unknown, Variable, equal_numbers
from proofs.logic.polynomials import remembered
from proofs.logic.smtlib import Writer, applied


class RelaxingWriter(Writer):
    """Without `quantifiers`, each quantified formula is an unknown. Unless `exact`, so is each product of unknowns.

    With neither, a whole number is a real one that avoids the gap next to each comparison, and the solver always answers.
    Terms are written out in place, since they may speak of bound elements.
    """

    def __init__(self, quantifiers: bool = False, exact: bool = False) -> None:
        super().__init__()
        self._quantifiers, self._exact = quantifiers, exact
        self._functions: dict[object, str] = {}
        self._lines += [f"(declare-sort {sort} 0)" for sort in (Sort.ATTRIBUTE, Sort.SET, Sort.PART)]

    def sort_of(self, node: Any) -> str:
        sort = node.sort if isinstance(node, Element) else super().sort_of(node)
        return "Real" if sort == "Int" and not (self._quantifiers or self._exact) else sort

    def _define(self, node: Expr) -> None:
        self.names[node] = self._text(node)

    def _text(self, node: Expr) -> str:
        match node:
            case Flag(Applied("unsplit", (condition,))):
                return self._reference(condition)
            case Flag(Applied("zero", (gap,))):
                return self._reference(equal_numbers(gap, ZERO))
            case Flag(Applied("same", pair)):
                return applied("=", map(self._unknown, pair))
            case Unknown(Applied("whole", (element,))):
                return self._unknown(element)
            case Flag(Applied("exists", (element, body))) if self._quantifiers:
                return f"(exists (({self._unknown(element)} {element.sort})) {self._reference(body)})"
        if isinstance(node, Variable | Floor) or (isinstance(node, Product) and not self._exact):
            return self._unknown(node)
        return self._operation(node)

    def _unknown(self, node: Any) -> str:
        """One function serves all nodes that differ only in their free elements."""
        shape, arguments = _abstracted(node)
        sorts = f"({' '.join(map(self.sort_of, arguments))}) {self.sort_of(node)}"
        if (shape, sorts) not in self._functions:
            name = self._functions[shape, sorts] = f"f{len(self._functions)}"
            about = operator_of(node) or getattr(node, "key", type(node).__name__)
            self._lines.append(f"(declare-fun {name} {sorts}) ; {ascii(about)[:200]}")
        name = self._functions[shape, sorts]
        return applied(name, map(self._unknown, arguments)) if arguments else name


@remembered
def _abstracted(node: Any) -> tuple[object, list[Element]]:
    """The node with a hole for each of its free elements, and those elements. A half of a part goes before the part."""
    shape, arguments = node.key if isinstance(node, Element) else node, list[Element]()
    in_key = inside(getattr(node, "key", None))
    for element in (*in_key, *sorted(free_in(shape), key=repr, reverse=True)):
        if element in free_in(shape):
            shape = instance(shape, element, Element(element.sort, f"hole{len(arguments)}"))
            arguments.append(element)
    return shape if isinstance(node, Element | Flag) else normal(shape), arguments
