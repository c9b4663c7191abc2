"""Reading formulas and example lists from text."""

import re
from typing import NamedTuple

from learners.errors import InvalidInput, excerpt
from learners.formulas.syntax import BARE_NAME, FALSE, TRUE, And, Formula, Has, Not, Or, joined
from learners.protocol import Example

MAX_NESTING = 100
_TOKEN = re.compile(
    rf"""(?P<word>{BARE_NAME.pattern})|(?P<quoted>'(?:[^']|'')*+'|"(?:[^"]|"")*+")|(?P<symbol>\S)"""
)
_SPELLINGS = {
    "or": "|",
    "∨": "|",
    "and": "&",
    "∧": "&",
    "not": "~",
    "¬": "~",
    "true": "true",
    "false": "false",
}


class _Token(NamedTuple):
    kind: str  # "name", "end", or an operator in its ASCII spelling
    text: str
    position: int


class _Reader:
    def __init__(self, text: str, subject: str) -> None:
        self.text, self.subject = text, subject
        self.tokens = [_Token("end", "", len(text)), *reversed([_token(m) for m in _TOKEN.finditer(text)])]

    def take(self, kind: str) -> _Token | None:
        return self.tokens.pop() if self.tokens[-1].kind == kind else None

    def error(self, expected: str) -> InvalidInput:
        kind, text, position = self.tokens[-1]
        found = "the end" if kind == "end" else repr(excerpt(text, 30))
        if kind in ("'", '"'):
            found = "a quote that is never closed"
        begin = max(0, position - 40)
        shown = re.sub(r"\s", " ", self.text[begin : position + 30])
        return InvalidInput(
            f"cannot read the {self.subject} at position {position + 1}: expected {expected}, found {found}.\n"
            f"  {shown}\n  {' ' * (position - begin)}^"
        )

    def disjunction(self, depth: int) -> Formula:
        operands = [self.conjunction(depth)]
        while self.take("|"):
            operands.append(self.conjunction(depth))
        return joined(Or, operands)

    def conjunction(self, depth: int) -> Formula:
        operands = [self.operand(depth)]
        while self.take("&"):
            operands.append(self.operand(depth))
        return joined(And, operands)

    def operand(self, depth: int) -> Formula:
        if depth > MAX_NESTING:
            raise self.error(f"at most {MAX_NESTING} levels of nesting")
        if self.take("~"):
            return Not(self.operand(depth + 1))
        if self.take("("):
            inner = self.disjunction(depth + 1)
            if not self.take(")"):
                raise self.error("|, & or )")
            return inner
        if constant := self.take("true") or self.take("false"):
            return TRUE if constant.kind == "true" else FALSE
        if name := self.take("name"):
            return Has(name.text)
        raise self.error("an attribute, true, false, ~ or (")


def _token(match: re.Match[str]) -> _Token:
    text = match.group()
    if match.lastgroup == "quoted":
        return _Token("name", text[1:-1].replace(text[0] * 2, text[0]), match.start())
    kind = _SPELLINGS.get(text.lower(), "name" if match.lastgroup == "word" else text)
    return _Token(kind, text, match.start())


def parse_formulas(text: str) -> tuple[Formula, ...]:
    """Formulas separated by semicolons."""
    reader = _Reader(text, "formula")
    formulas = [reader.disjunction(0)]
    while reader.take(";"):
        formulas.append(reader.disjunction(0))
    if not reader.take("end"):
        raise reader.error("|, & or ; (put odd names in quotes: 'odor=n')")
    return tuple(formulas)


def parse_formula(text: str) -> Formula:
    """A formula such as `a1 | ~a2 & 'odor=n'`. `or and not` and `∨ ∧ ¬` work too."""
    reader = _Reader(text, "formula")
    formula = reader.disjunction(0)
    if not reader.take("end"):
        raise reader.error("| or & (put odd names in quotes: 'odor=n')")
    return formula


def parse_examples(text: str) -> tuple[Example, ...]:
    """A list such as `a1 a3; a2; {}`."""
    reader = _Reader(text, "examples")
    examples = []
    while not reader.take("end"):
        braced, names = reader.take("{"), []
        while name := reader.take("name"):
            names.append(name.text)
            reader.take(",")
        if braced and not reader.take("}"):
            raise reader.error("an attribute or }")
        if not (braced or names):
            raise reader.error("an attribute, or {} for the empty example")
        if not reader.take(";") and reader.tokens[-1].kind != "end":
            raise reader.error("an attribute or ; (put odd names in quotes: 'odor=n')")
        examples.append(frozenset(names))
    return tuple(examples)
