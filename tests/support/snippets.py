"""Ordinary Python, as bodies of `f(w, x, s, flag)`. Each body follows SETUP and may use all of HEADER."""

HEADER = """import collections, contextlib, copy, dataclasses, enum, functools, heapq, itertools, logging, math, operator, typing
from collections import Counter, defaultdict
from fractions import Fraction
import numpy as np

log = logging.getLogger("corpus")
SECOND = operator.itemgetter(1)

class Mode(enum.Enum):
    UP = 1
    DOWN = 2

class Pair(typing.NamedTuple):
    left: int
    right: int = 0

@dataclasses.dataclass
class Tally:
    total: int = 0
    seen: list = dataclasses.field(default_factory=list)

@dataclasses.dataclass(frozen=True)
class Point:
    at: int
    on: bool = False

@dataclasses.dataclass(frozen=True)
class Menu:
    options: tuple = ()

class Weight:
    step = 1
    def __init__(self, value=1):
        self.value = value
    def scale(self, factor):
        self.value *= factor
        return self
    @property
    def double(self):
        return 2 * self.value
    @double.setter
    def double(self, value):
        self.value = value // 2
    @staticmethod
    def clip(value):
        return max(-3, min(3, value))
    @classmethod
    def of(cls, value):
        return cls(value + cls.step)

class Floored(Weight):
    step = 2
    def scale(self, factor):
        super().scale(factor)
        self.value = max(self.value, 0)
        return self

class Row:
    def __init__(self, cells):
        self.__cells = cells
    def __getitem__(self, i):
        return self.__cells[i]
    def __setitem__(self, i, value):
        self.__cells[i] = value
    def __len__(self):
        return len(self.__cells)
    def __iter__(self):
        return iter(self.__cells)
    def __contains__(self, value):
        return self.__cells.count(value)
    def __add__(self, other):
        return Row([v + other for v in self.__cells])
    def __call__(self, bits):
        return sum(v * b for v, b in zip(self.__cells, bits))

def bump(cells, i, by=1):
    cells[i] += by

def positives(values):
    for value in values:
        if value > 0:
            yield value

def predict_rows(weights, rows):
    return [int(sum(v * b for v, b in zip(weights, row)) > 0) for row in rows]

def twice(function):
    @functools.wraps(function)
    def wrapper(*arguments, **keywords):
        return 2 * function(*arguments, **keywords)
    return wrapper

@twice
def shifted(value, *, by=1):
    return value + by
"""
SETUP = (
    "p, q = w['a'], w['b']; l = [p, q, 1]; bits = [int(a in x) for a in 'abc']; d = dict(w); t = 0; "
    "v = np.array(l, dtype=float); b = np.array(bits); o = Weight(p)"
)

# fmt: off
READ = [
    # Objects.
    "o.scale(q if flag else 2).scale(2); return o.value, o.double",
    "o.double = q; return o.value, Weight.clip(q), o.clip(p), Floored.of(p).value",
    "k = (Floored if flag else Weight)(p); k.scale(-1); return k.value, k.step, isinstance(k, Floored), type(k) is Weight",
    "k = o if flag else Weight(q); k.value += 1; return o.value, k.value, k is o",
    "if flag: o.extra = q\nreturn getattr(o, 'extra', 7), hasattr(o, 'extra'), 'extra' in vars(o)",
    "if flag: o.step = 5\nreturn o.step, Weight.step",
    "k = copy.copy(o); k.value = 9; return o.value, k.value",
    "k = Tally(p); j = copy.copy(k); e = copy.deepcopy(k); k.seen.append(q); return j.seen, e.seen, k == j, k == e",
    "k = dataclasses.replace(Point(p), on=flag); return k.at, k.on, k == Point(q, True)",
    "k = Pair(1)._replace(right=p); a, c = k; return a, c, k[1], len(k), k._asdict(), k == (1, q)",
    "r = Row(l); r[1] += 2; return l, len(r), r(bits), (r + 1)[0]",
    "return p in Row([q, q, 1])",
    "m = Mode.UP if flag else Mode.DOWN; return m.value, m is Mode.UP, m == Mode.DOWN, m.name",
    "ws = [Weight() for _ in bits]\nfor k, bit in zip(ws, bits):\n    if bit: k.scale(2)\nreturn [k.value for k in ws]",
    "ws = [Weight()] * 3; ws[bits[0]].scale(p); return [k.value for k in ws]",
    "k = Menu() if flag else None; return k is None",
    # Aliases and closures.
    "k = l; k += [q]; bump(k, 0); bump(l, bits[0], by=2); return l, k is l",
    "k = l if flag else list(l); k[0] = 9; return l, k",
    "rows = [[0] * 2] * 2; rows[0][bits[0]] = p; return rows",
    "e = {'in': d}; e['in']['a'] = q; k = copy.deepcopy([d, d]); k[0]['b'] = 0; return d, k",
    "k = tuple(l); j = k; k += (1,); return j, k",
    "def add(by):\n    nonlocal t\n    t += by\nfor c in l:\n    if c > 0: add(c)\nreturn t",
    "gs = [lambda: c for c in l]; hs = [lambda c=c: c for c in l]; return [g() for g in gs + hs]",
    "def scaler(by):\n    return lambda c: c * by\nreturn scaler(2 if flag else 3)(p), shifted(p, by=q)",
    "a, *rest = l; l[0], l[1] = l[1], l[0]; return a, rest, l",
    "i = 0; i, l[i] = 1, 9; return l",
    "return [y for c in l if (y := c + 1) > 0], y",
    "for i in range(24):\n    if p > i - 4: v = v + b; l = [c + 1 for c in l.copy()]; d = d | {'z': i}\nreturn v, l, d",
    "for i in range(16):\n    if p > i - 4: l = [*l, i]; bits = bits + [i]\nreturn l, bits",
    "e = defaultdict(list); k = (e if flag else defaultdict(list))['a']; k.append(p); return dict(e)",
    # Control.
    "i = 0\nwhile i < 3 and l[i] > 0: i += 1\nelse: t = 5\nreturn i, t",
    "for i, c in enumerate(l, 1):\n    if c < 0: break\n    if c == 0: continue\n    t += i\nelse: t = -1\nreturn t, i",
    "for c in l:\n    for bit in bits:\n        if bit and c > 0: break\n    else: continue\n    t += 1\nreturn t",
    "try:\n    t = 1; t = l[p]\nexcept IndexError: t += 10\nelse: t += 20\nreturn t",
    "try: return 6 // bits[0]\nexcept (KeyError, ZeroDivisionError): return None",
    "try:\n    if flag: raise ValueError('bad', p)\nexcept ValueError as e:\n    log.warning('caught %s', e); t = 1\nreturn t",
    "try:\n    try: assert flag, 'no'\n    except AssertionError as e: t = 1; raise e\nexcept Exception: t += 2\nreturn t",
    "try: return {'a': 1}['a' if flag else 'b']\nexcept LookupError: raise",
    "match (flag, p > 0):\n    case (True, True): return 1\n    case (False, c) if q > 0: return c\n    case _: return 3",
    "match p:\n    case 0 | 1: return 'small'\n    case c if c < 0: return c\nreturn None",
    "match (p, q):\n    case (t, 0): pass\nreturn t",
    "match l:\n    case [0 | 1 as a, c, 1] if c > a: return a, c\n    case [_, 2 | 3, _]: return 'x'\n    case [] | None: return 0",
    "def g(a: int = (y := p), /, *c: int, d=q, **e) -> int: return a + y, c, d, e\nreturn g(), g(*l, d=4, z=p)",
    "c = 5; k = [[z := c + e for e in bits] for c in l]; return c, k, z",
    "return list(positives(l)), next(positives(l)), next((c for c in l if c > 2), None)",
    "print(f'{p:3d} {flag!r}', l, sep=''); log.info('%s', p); log.debug('a' + str(q) + '%d' % p); return p",
    "if log.isEnabledFor(logging.DEBUG): log.debug('{}'.format(round(p / 2, 3)))\nreturn q",
    # Lists, dicts and sets.
    "return l[1:], l[::-1], l[-1], l[:-1] + [0], l[bits[0] - 1], l.count(1), l.index(1)",
    "l[1:] = [q, q, q]; k = l[:]; k[0] = 0; return l, k",
    "on = [i for i, bit in enumerate(bits) if bit]\nfor i in on: l[i] *= 2\nreturn l, len(on), on[0] if on else None",
    "l.append(t); k = l.pop(0); return k, l.pop(), l",
    "l.insert(0, q); l.reverse(); del l[1]; u = set(x); u.update(s, 'a'); return l, u",
    "k = Pair(p, q); return list(reversed(k)), k[::-1], sum(k), p in k, ('a' if flag else 'z') in 'abc'",
    "e = defaultdict(lambda: 1)\nfor a in sorted(x): e[a] *= 2\nreturn [e[a] for a in sorted(s)], len(e), e.get('c')",
    "e = defaultdict(list)\nfor a in 'abc': e[a in x].append(w[a])\nreturn e[True], e[False]",
    "d = dict.fromkeys([*sorted(s), 'c'], 1) | d\nfor a in sorted(x):\n    for c in d: d[c] = 2 * d[c]\n    d.pop('b', None)\nreturn d",
    "e = Counter()\nfor a in sorted(x): e[a] += 2\nreturn e['a'], len(e)",
    "d.setdefault('z', p); del d['a']; d.update({'b': 0}); return d, d.pop('b'), 'a' in d",
    "return d.keys() & x, d.keys() - s, p in d.values(), len(d.items()), d.keys() >= x",
    "return {a: 0 for a in x}.keys() == s, s != {a: 0 for a in x}.keys()",
    "u = set(x); u ^= s; u.difference_update('a'); return u, x.issubset(s), sorted(u)",
    "return max(range(3), key=l.__getitem__), min(sorted(d), key=d.get), max(enumerate(l), key=lambda e: e[1])",
    "return predict_rows(l, [bits])[0], predict_rows(l, [bits, [1, 1, 0]])",
    # The standard library.
    "return sum(map(operator.mul, l, bits)), functools.reduce(operator.add, l, 0), math.prod(bits)",
    "return max(enumerate(l), key=operator.itemgetter(1)), SECOND(l)",
    "g = functools.partial(bump, l, by=q); g(0); g(1, by=1); return l",
    "return list(itertools.compress(l, bits)), list(itertools.accumulate(l)), list(itertools.chain(l, bits))",
    "return [c * e for c, e in itertools.product(bits, l)], list(itertools.starmap(max, zip(l, bits)))",
    "return divmod(p, 3), round(p / 2), abs(p), math.fsum(l), float(flag), pow(p, 2), -p % 4, int(w['c'])",
    "return list(filter(None, l)), list(reversed(l)), all(l), any(bits), list(zip(*[l, bits]))",
    "return math.exp(0.5 * (flag - bits[0])) > 1, math.comb(len(x), 2), math.factorial(flag), np.exp2(bits[0] - 1)",
    "return math.sqrt(bits[0] - flag)",
    "e = Counter(); e[bits[0], int(flag)] += 1; e[len(x)] += 2; return dict(e), {len(x), len(s)}",
    "return p << bits[0], p >> len(x), hasattr(flag, 'predict')",
    # numpy.
    "return int(np.where(p > 0, 1, 0)), int(np.where(True, 1, 0))",
    "W = np.array([l, bits]); return (W[bits[2]] > 2) & (b == 1)",
    "return v @ b, np.dot(l, bits), v.dot(b), np.inner(v, b), (v * b).sum(), np.sum(v[b == 1]), v.max(), np.min(v)",
    "v[b == 1] *= 2; v[~(b == 1)] = 0.5; return v",
    "v[np.where(b == 1)[0]] /= 2; v[np.flatnonzero(b)] += 1; v[np.nonzero(b)] -= 3; return v",
    "v[[0, 2]] = [q, p]; v[[1, 1]] += 1; return v, v[[2, 0]]",
    "k = v[1:]; k += 1; v[2] = 7; j = v[[0]]; j[0] = 5; return v, k",
    "v[1:] = v[:-1]; v[:] = v[::-1]; return v",
    "k = np.asarray(v); j = np.array(v); e = np.asarray(b, dtype=float); k[0] = j[1] = e[2] = 9; return v, b",
    "k = v.reshape(1, -1); k[0, 1] = 9; j = v.ravel(); j[0] = 8; e = v.flatten(); e[2] = 7; return v, k.shape",
    "k = v; v = v + 1; k *= 2; return k, v",
    "b[0] = p / 2; return b, b.astype(bool), (v / 2).astype(int)",
    "return np.where(b, v * 2, v), np.clip(v, 0, 2), np.maximum(v, 0.5), np.sign(v), np.abs(v), -v",
    "return v * 2.0 ** b, v * np.power(0.5, b), np.multiply(v, b), v // 2, v % 2",
    "m = b.astype(bool); return m & (v > 0), m + m, m.sum(), np.count_nonzero(m), m.any(), np.all(m), np.logical_not(m)",
    "return np.append(b, 1), np.concatenate(([1], b)), v.tolist(), v[0].item(), len(v), v.size, v.shape",
    "return np.argmax(v), v.argmin()",
    "return np.zeros_like(v), np.ones(3) + b, np.full(3, 0.5) * v, np.ones(len(b))[b > 0].sum()",
    "X = np.atleast_2d(b); return (X @ v > 0).astype(int), np.where(X.dot(v) >= 1, 1, -1), X.shape, X.sum(axis=1)",
    "W = np.zeros((2, 3)); W[bits[0]] += b; W[1, 2] = p; return W, W @ b",
    "W = np.array([l, bits]); k = W.copy(); k[0][0] = 9; k[1] += 1; return W, k",
    "W = copy.deepcopy(np.array([l, bits])); k = W.copy(); k[0][0] = 9\nfor row in k: row += 1\nreturn W, k",
    "W = np.array([l, bits])\nfor row in W: row *= 2\nreturn W",
    "W = np.array([l, bits]); first, _ = W; rows = list(W); W[0] = 0; return first, rows",
    "W = np.array([l, bits]); k = W[:1]; j = W[[0]]; r = W[bits[0]]; k += 1; r[1] = 9; j *= 2; return W, k, j",
    "W = np.array([l, bits]); W[:] = W[::-1]; W[0], W[1] = W[1], W[0]; return W",
    "X = np.atleast_2d(v)\nfor row in X:\n    v[0] = 5; row[1] = row[0]\nreturn v, X",
    "for i, c in enumerate(v):\n    v[(i + 1) % 3] += c\nreturn v",
    "for c, bit in zip(v, b):\n    if c > 0 and bit: t += c\nreturn t",
    "for c, bit in zip(v, b):\n    if bit: t += c\nreturn int(t >= 1), 2 * (t > 0) - 1, bool((t > 0) != flag), not t < 0",
    "return (v[0] > 0) + (v[1] > 0), int(v[0] > 0) + (v[1] > 0), (v[0] > 0) is True, ~(v[0] > 0), 2 * (v[0] > 0) - 1",
]

# Each has the words that its refusal must hold.
REFUSED = [
    ("try: raise ValueError(p)\nexcept ValueError as e: return e.args", "caught exception"),
    ("try: return d['a' if flag else 'z']\nexcept KeyError as e: return e.args", "caught exception"),
    ("with contextlib.suppress(KeyError): t = d['z']", "move its body"),
    ("try: t = p\nfinally: t = q", "after the `try`"),
    ("return sum(Row(l))", "going through a Row"),
    ("return 1 if Row(l) else 2", "the truth of a Row"),
    ("return (b == 1) ** 2 * 200", "int64"),
    ("return (max(v[0], 0) > 1) is True", "write `==`"),
    ("return (max(v[0], 0) > 1) + flag", "not always"),
    ("return ~(max(v[0], 0) > 1)", "not always"),
    ("return np.array([v, b])", "give it a dtype"),
    ("k = v[::2].ravel(); k[0] = 1", "flatten"),
    ("return [super() for _ in l]", "inside a comprehension"),
    ("return p << q", "multiply instead"),
    ("return np.exp(v)", "exp"),
    ("return 1 / p", "multiply the other side"),
    ("return sorted(l)", "use min, max or a count"),
    ("l.sort()", "sort"),
    ("return l[:p]", "slice"),
    ("return np.array([l, bits])[:, 0]", "column"),
    ("return np.array([l, bits]).T", "reshaping"),
    ("np.multiply(v, 2, out=v)", "out"),
    ("return v.sum(keepdims=True)", "keepdims"),
    ("return v.astype(np.float32)", "float64"),
    ("return f'{p}' == '1'", "only print or log it"),
    ("return d.values() & x", "operator"),
    ("return d.values() == d.values()", "comparing"),
    ("g = iter(l); next(g); return next(g)", "wrap it in list"),
    ("Weight.step = p", "global"),
    ("for c in l: l.append(c)", "loop over a copy"),
    ("return collections.deque(l)", "deque"),
    ("match (p,):\n    case [a, c, *rest]: pass", "use `if`"),
    ("match o:\n    case Weight(value=0): pass", "use `if`"),
]
# fmt: on


def source_of(body):
    lines = "".join(f"    {line}\n" for line in (SETUP, *body.splitlines()))
    return f"{HEADER}\ndef f(w, x, s, flag):\n{lines}"
