"""Plausible mistakes in the built-in learners, each with a game in which its parent's claims catch it."""

from dataclasses import replace
from fractions import Fraction

from learners import (
    KCNF,
    Clause,
    Elimination,
    Game,
    MonotoneDisjunction,
    MonotoneKCNF,
    Winnow,
    Winnow1,
    attributes,
)
from proofs import claims_for


class SeedsTheEmptyClause(KCNF):
    def update(self, h, x, label):
        if not label and self.predict(h, x):
            return KCNF.update(self, h, x, label) | {Clause(frozenset())}
        return KCNF.update(self, h, x, label)


class DropsImpliedClauses(KCNF):
    def update(self, h, x, label):
        h = KCNF.update(self, h, x, label)
        return frozenset(
            c for c in h if not any(d != c and d.plain <= c.plain and d.negated <= c.negated for d in h)
        )


class DropsASeed(MonotoneKCNF):
    def update(self, h, x, label):
        grown = MonotoneKCNF.update(self, h, x, label)
        return frozenset(c for c in grown if c.size < self.K or c in h)


class KeepsBrokenClauses(MonotoneKCNF):
    def update(self, h, x, label):
        return MonotoneKCNF.update(self, h, x, label) | {c for c in h if c.size == self.K}


class AlwaysPromotes(Winnow):
    def update(self, w, x, label):
        if label:
            return {a: v * 2 if a in x else v for a, v in w.items()}
        return Winnow.update(self, w, x, label)


class TruncatesWeights(Winnow):
    def update(self, w, x, label):
        return {a: Fraction(v // 1) for a, v in Winnow.update(self, w, x, label).items()}


class MissesDemotions(Winnow):
    def update(self, w, x, label):
        return Winnow.update(self, w, x, label) if label else w


class DemotesEverything(Winnow):
    def update(self, w, x, label):
        if not label and self.predict(w, x):
            return {a: v / 2 for a, v in w.items()}
        return Winnow.update(self, w, x, label)


class WrongTie(Winnow):
    """Updates as if a tie were positive, and predicts as if it were negative."""

    def update(self, w, x, label):
        if label and sum(w[a] for a in x) >= len(self.attributes):
            return w
        return Winnow.update(self, w, x, label)


class ZeroesTheAbsent(Winnow1):
    def update(self, w, x, label):
        if not label and self.predict(w, x):
            return {a: v if a in x else 0 for a, v in w.items()}
        return Winnow1.update(self, w, x, label)


class EliminatesOnAnyExample(Elimination):
    def update(self, h, x, label):
        return h & x if label else h - x


class ReplacesItsHypothesis(MonotoneDisjunction):
    def update(self, h, x, label):
        return x if label and not self.predict(h, x) else MonotoneDisjunction.update(self, h, x, label)


WRONG_GAMES = {
    type(game.learner).__name__: game
    for game in (
        Game(SeedsTheEmptyClause(1), n=1, universe=3, target="~a1"),
        Game(DropsImpliedClauses(2), n=2, universe=3, target="~a1 | ~a2"),
        Game(DropsASeed(2), n=2, universe=4, target="a1 | a2"),
        Game(KeepsBrokenClauses(1), n=2, universe=3, target="a1"),
        Game(AlwaysPromotes(attributes(4)), target="a1"),
        Game(TruncatesWeights(attributes(4)), target="a1"),
        Game(MissesDemotions(attributes(4)), target="a1"),
        Game(DemotesEverything(attributes(4)), target="a1"),
        Game(WrongTie(attributes(4)), target="a1"),
        Game(ZeroesTheAbsent(attributes(4)), target="a1"),
        Game(EliminatesOnAnyExample(attributes(3)), target="a1 | a2"),
        Game(ReplacesItsHypothesis(), n=2, universe=3, target="a1 | a2"),
    )
}


def parents_claims(game):
    parent = type(game.learner).__base__
    return [replace(claim, learner=None) for claim in claims_for(parent) if claim.kind == "theorem"]
