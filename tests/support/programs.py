"""Random programs in the translatable subset: `f(w, x, s, flag)`, with a dict, two sets and a bool."""

from random import Random
from textwrap import dedent

HEADER = """import math
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

class Pair(NamedTuple):
    left: int
    right: frozenset = frozenset()

def clamp(v, top=3):
    if v > top:
        return top
    elif v < -top:
        return -top
    return v
"""

# fmt: off
GRAMMAR = {
    "N": [
        "t", "2", "-3", "Fraction(1, 2)", "w[<A>]", "d.get(<A>, 1)", "d[<A>]", "(<N> + <N>)", "(<N> - <N>)", "(<N> * <N>)", "(<N> // 2)", "(<N> // -3)",
        "(<N> % 3)", "(<N> % -2)", "(Fraction(<N>) / 4)", "(<N>) ** 2", "math.floor(<N>)", "math.ceil(<N>)", "int(<N>)", "abs(<N>)", "-<N>", "min(<N>, <N>)",
        "max((w[e] for e in <S>), default=<N>)", "min(d.values())", "len(<S>)", "len(d)", "sum(w[e] for e in <S> if <B>)", "sum(d.values())", "(<N> if <B> else <N>)",
        "clamp(<N>)", "(<B> + <N>)", "Pair(<N>, <S>).left", "(<N>, <N>)[<B>]", "sum(1 for p in combinations(<S>, 2))", "(<N> or <N>)", "(<N> // len(<S>))",
        "(lambda v: v + t)(<N>)", "sum(i * v for i, v in enumerate([<N>, <N>]))", "len(out)", "sum(out)",
    ],
    "B": [
        "flag", "True", "(<A> in <S>)", "(<A> not in d)", "(<N> < <N>)", "(<N> >= <N>)", "(<N> == <N>)", "(0 < <N> <= 2)", "(not <S>)", "(<B> and <B>)", "(<B> or <B>)",
        "(<B> != <B>)", "(<S> <= <S>)", "(<S> > <S>)", "(<S> == <S>)", "<S>.isdisjoint(<S>)", "any(w[e] > 0 for e in <S>)", "all(e in s for e in <S>)", "(d == w)",
        "((<N> if <B> else None) is None)", "(Pair(<N>) == Pair(<N>, <S>))", "bool(<N>)", "(('up' if <B> else 'down') == 'up')", "(<N> in [1, <N>])",
    ],
    "S": [
        "x", "s", "frozenset(u)", "frozenset({<A>})", "(<S> | <S>)", "(<S> & <S>)", "(<S> - <S>)", "(<S> ^ <S>)", "{e for e in <S> if w[e] > <N>}", "(<S> if <B> else <S>)",
        "<S>.union(<S>)", "set(d)", "Pair(1)._replace(right=<S>).right",
    ],
    "A": ["'a'", "'b'", "'c'", "('a' if <B> else 'b')"],
}
STATEMENTS = [
    "t = <N>", "t += <N>", "d[<A>] = <N>", "d[<A>] += 1", "u.add(<A>)", "u.discard(<A>)", "u |= <S>", "u -= <S>", "d.pop(<A>, None)", "out.append(<N>)",
    "d = {**d, <A>: <N>}", "d = {e: v + 1 for e, v in d.items() if e in <S>}", "d.update({e: 0 for e in <S>})", "t, flag = <N>, <B>",
    "if <B>:\n<BLOCK>", "if <B>:\n<BLOCK>\nelif <B>:\n<BLOCK>\nelse:\n<BLOCK>", "if <B>:\n    return <N>", "if <B>:\n    return None",
    "for a in sorted(<S>):\n    t = 2 * t + w[a]\n<BLOCK>", "for i in range(2):\n    if <B>:\n        break\n<BLOCK>\nelse:\n    t -= 1",
    "for a in sorted(<S>):\n    if w[a] < <N>:\n        continue\n<BLOCK>", "out += (<N>,)", "d, t = (dict(d) if <B> else dict(w)), <N>", "t = len({tuple(sorted(<S>)), ()})", "for a in d:\n    d[a] = d[a] * 2",
    "for e in d:\n    t = 2 * t + (e == 'a')", "out.extend(d.values())", "d = dict.fromkeys([*sorted(<S>), <A>], <N>) | d", "u = set(u) if <B> else set(<S>)", "s = set(s) | x if <B> else frozenset(s)",
    "g = {True: lambda: t, False: lambda: <N>}\nt += 1\nt = g[bool(<B>)]()", "flag = isinstance(<S>, set)",
]

# The smaller subset of proofs for every n, in which no attribute has a name. <E> and <C> speak of an element `e`.
GENERIC_GRAMMAR = {
    "N": [
        "t", "2", "-3", "Fraction(1, 2)", "(<N> + <N>)", "(<N> - <N>)", "(<N> * <N>)", "(<N> // 2)", "(<N> // -3)", "(<N> % 3)", "(<N> % -2)", "(Fraction(<N>) / 4)",
        "(<N>) ** 2", "math.floor(<N>)", "math.ceil(<N>)", "int(<N>)", "abs(<N>)", "min(<N>, <N>)", "len(<S>)", "len(d)", "sum(<E> for e in <S> if <C>)", "sum(d.values())",
        "(<N> if <B> else <N>)", "clamp(<N>)", "(<B> + <N>)", "Pair(<N>, <S>).left", "sum(1 for p in combinations(<S>, 2))", "(<N> or <N>)", "(<N> // len(<S>))",
        "len({frozenset({e, o}) for e in <S> for o in <S>})", "len([e for e in <S> for o in <S> if e != o])", "2 ** len(<S>)", "len(<S>).bit_length()",
    ],
    "E": ["1", "w[e]", "d[e]", "d.get(e, -1)", "(w[e] * <N>)", "(w[e] if <C> else <N>)", "max(w[e] - 1, 0)", "(w[e] // 2)", "sum(w[o] for o in x if o != e)"],
    "C": ["(e in x)", "(e not in d)", "(w[e] > 0)", "(e in <S>)", "(<E> > <N>)", "(<C> and <C>)", "(<C> or <B>)"],
    "B": [
        "flag", "True", "(<N> < <N>)", "(<N> == <N>)", "(0 < <N> <= 2)", "(not <S>)", "(<B> and <B>)", "(<B> or <B>)", "(<B> != <B>)", "(<S> <= <S>)", "(<S> > <S>)",
        "(<S> == <S>)", "<S>.isdisjoint(<S>)", "any(<C> for e in <S>)", "all(<C> for e in <S>)", "(d == w)", "bool(<N>)", "(<N> in [1, <N>])",
        "any(len(<S>) == 2 * i for i in range(len(<S>)))",
    ],
    "S": ["x", "s", "frozenset(u)", "(<S> | <S>)", "(<S> & <S>)", "(<S> - <S>)", "(<S> ^ <S>)", "{e for e in <S> if <C>}", "(<S> if <B> else <S>)", "<S>.union(<S>)", "set(d)"],
}
GENERIC_STATEMENTS = [
    "t = <N>", "t += <N>", "u |= <S>", "u -= <S>", "t, flag = <N>, <B>", "d = {e: <E> for e in <S>}", "d = {**d, **{e: <E> for e in <S>}}", "d = dict.fromkeys(<S>, <N>) | d",
    "if <B>:\n<BLOCK>", "if <B>:\n<BLOCK>\nelse:\n<BLOCK>", "for e in <S>:\n    t += <E>", "for e in <S>:\n    if <C>:\n        continue\n    d[e] = <E>",
    "for e in <S>:\n    if <C>:\n        u.add(e)\n    else:\n        u.discard(e)", "for e in d:\n    d[e] *= 2", "for e in <S>:\n    u.remove(e)", "assert <B>",
    "s = set(s) | x if <B> else frozenset(s)", "other = d\nfor e in <S>:\n    d[e] = 0\nt += sum(other.values())", "for e in <S>:\n    t = 2 * t + w[e]",
]

# Objects, aliases and arrays, on the variables of `snippets.SETUP`. <L>, <O> and <V> give what can be changed in place.
ORDINARY_GRAMMAR = {
    "N": [
        "t", "p", "q", "2", "-1", "0.5", "<L>[<I>]", "<O>.value", "<O>.double", "<V>[<I>]", "(<V> @ b)", "<V>[<M>].sum()", "np.max(<V>)", "sum(<L>[1:])", "(<N> + <N>)", "(<N> - <N>)",
        "(2 * <N>)", "(<N> / 2)", "(<N> // 2)", "max(<N>, <N>)", "(<N> if <B> else <N>)", "Weight.clip(<N>)", "shifted(<N>, by=<N>)", "e[<A>]", "len(e)", "d.get(<A>, 0)", "add(<N>)",
        "Row(<L>)(bits)", "next(positives(<L>), 0)", "functools.reduce(operator.add, itertools.compress(<L>, bits), 0)", "predict_rows(<L>, [bits])[0]", "int(<B>)", "np.sign(<N>)",
    ],
    "I": ["0", "1", "-1", "bits[0]", "(2 if <B> else 0)", "np.argmax(<V>)"],
    "A": ["'a'", "'b'", "('a' if <B> else 'z')"],
    "B": ["flag", "bits[1]", "(<N> > <N>)", "(<N> == <N>)", "(<A> in x)", "(<B> and <B>)", "(<B> or not <B>)", "(<O> is <O>)", "(<L> is <L>)", "(<L> == <L>)", "<M>.any()", "isinstance(<O>, Floored)"],
    "L": ["l", "k", "rows[<I> % 2]", "list(<L>)", "<L>[::-1]", "(<L> if <B> else <L>)", "<V>.tolist()", "[c + <N> for c in <L>]", "copy.copy(<L>)"],
    "O": ["o", "r", "Floored(<N>)", "Weight.of(<N>)", "(<O> if <B> else <O>)", "<O>.scale(2)", "copy.deepcopy(<O>)"],
    "V": [
        "v", "u", "W[0]", "W[bits[2]]", "<V>[::-1]", "<V>.copy()", "np.asarray(<V>)", "(<V> + <N>)", "(<V> * b)", "np.where(<M>, <V>, <N>)", "np.array(<L>, dtype=float)", "<V>[[2, 0, 0]]",
        "(<V> if <B> else <V>)", "np.clip(<V>, -1, 2)", "np.atleast_2d(<V>)[0]",
    ],
    "M": ["(b == 1)", "(<V> > <N>)", "(~<M>)", "(<M> & <M>)"],
}
ORDINARY_STATEMENTS = [
    "t = <N>", "t += <N>", "k = <L>", "rows[bits[0]] = <L>", "<L>[<I>] = <N>", "<L>[<I>] += <N>", "bump(<L>, <I>)", "<L>[:2] = <N>, <N>", "<L>.reverse()", "r = <O>", "o, r = r, o",
    "<O>.value = <N>", "<O>.double += 2", "<O>.scale(-1)", "u = <V>", "u += <V>", "<V>[<M>] *= 2", "<V>[<I>] = <N>", "<V>[1:] = <V>[:2]", "<V>[np.flatnonzero(<M>)] -= 1", "W[<I> % 2] = <V>",
    "W *= 2", "for row in W:\n    row += <V>", "e[<A>] += <N>", "d.pop(<A>, None)", "log.debug('%s', <N>)", 'print(f"{<N>}")', "assert <B>", "if <B>:\n    return <N>",
    "if <B>:\n    raise KeyError(<N>)", "if <B>:\n<BLOCK>", "if <B>:\n<BLOCK>\nelse:\n<BLOCK>", "for c, bit in zip(<L>, bits):\n    if not bit:\n        continue\n    t += c\n<BLOCK>",
    "for c in <V>:\n    if c > <N>:\n        break\n<BLOCK>\nelse:\n    t = c", "turns = 0\nwhile turns < 2 and <B>:\n    turns += 1\n    <L>[turns] = <N>",
    "try:\n<BLOCK>\n    t = d[<A>]\nexcept KeyError:\n<BLOCK>", "try:\n<BLOCK>\nexcept AssertionError:\n    t = <N>\nelse:\n    t += 1",
    "match <N>, bool(<B>):\n    case t, True if <B>:\n        pass\n    case 0 | 1, _:\n        t = <N>",
]
ORDINARY_SETUP = """k, r, u, e = l, Floored(q), v, defaultdict(int)
rows, W = [l, [0, 1, q]], np.array([l, bits], dtype=float)
def add(by):
    nonlocal t
    t += by
    return t"""
# fmt: on


def _expanded(text, random, depth, grammar):
    for symbol, rules in grammar.items():
        while f"<{symbol}>" in text:
            options = rules if depth > 0 else [rule for rule in rules if "<" not in rule]
            text = text.replace(
                f"<{symbol}>", _expanded(random.choice(options), random, depth - 1, grammar), 1
            )
    return text


def _block(random, depth, grammar, statements):
    lines = []
    for _ in range(random.randint(1, 2 + depth)):
        text = _expanded(
            random.choice([s for s in statements if depth > 0 or "<BLOCK>" not in s]), random, 2, grammar
        )
        while "<BLOCK>" in text:
            text = text.replace("<BLOCK>", _block(random, depth - 1, grammar, statements), 1)
        lines += text.splitlines()
    return "\n".join(f"    {line}" for line in lines)


def program(seed):
    setup = "    t = 0\n    d = dict(w)\n    u = set(s)\n    out = []"
    return f"{HEADER}\ndef f(w, x, s, flag):\n{setup}\n{_block(Random(seed), 2, GRAMMAR, STATEMENTS)}\n    return t, d, u, flag, out\n"


def generic_program(seed):
    body = _block(Random(seed), 1, GENERIC_GRAMMAR, GENERIC_STATEMENTS)
    return f"{HEADER}\ndef f(w, x, s, flag):\n    t, d, u = 0, dict(w), set(s)\n{body}\n    return t, d, u, flag\n"


def ordinary_body(seed):
    body = dedent(_block(Random(seed), 1, ORDINARY_GRAMMAR, ORDINARY_STATEMENTS))
    return f"{ORDINARY_SETUP}\n{body}\nreturn t, l, k, rows, o.value, r.value, v, u, W, d, dict(e)"
