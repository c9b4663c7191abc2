"""How long the proofs take, on one core."""

from measuring import adversary, cost, heading, row

GAMES = [
    "winnow n=64 k=2",
    "winnow n=16 k=2 --fpl 2 --fnl 2",
    "winnow1 n=64 r=2",
    "dual-winnow n=32 k=2",
    "monotone-k-cnf n=4 K=3 --universe 12",
    "k-cnf n=3 K=2 r=2 --universe 8",
    "monotone-disjunction n=6 r=3 --universe 20",
    "efficient-disjunction n=4 r=2 --universe 10",
    "projection n=3 m=2 k=1 R=literals --claim corollaries-corrected",
]

if __name__ == "__main__":
    heading("`adversary prove`", "Theorems proved", "Seconds", "MB")
    for game in GAMES:
        measured, result = adversary(f"prove {game} --time 60", one_core=True)
        verdicts = [claim["verdict"] for claim in result["claims"] if claim["kind"] == "theorem"]
        row(f"`{game}`", f"{verdicts.count('proved')} of {len(verdicts)}", *cost(measured))
