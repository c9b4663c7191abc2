"""Invariants whose `when` is never true."""

from small import Base

from proofs import Claim, Invariant


class W(Base):
    pass


CLAIMS = [
    Claim(
        "state", invariants=[Invariant("never true", lambda state: False, when=lambda state: state["a1"] < 0)]
    ),
    Claim("round", invariants=[Invariant("never true either", lambda x: False, when=lambda x: len(x) > 99)]),
]
