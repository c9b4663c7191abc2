"""Writing a chart to a file. matplotlib is an extra, and is imported only here."""

import importlib.util
import io
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from adversary.results.files import require_writable, write_atomically
from adversary.results.state_text import printable
from learners.errors import InvalidInput, missing_extra


def require_plottable(path: Path | None) -> None:
    """Refuse a plot before any work is done if its format is unknown, matplotlib is missing, or its file cannot be
    written.
    """
    if path is not None and path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InvalidInput(f"cannot tell the format of the plot {path}. End its name in .png, .svg or .pdf.")
    if importlib.util.find_spec("matplotlib") is None:
        raise missing_extra("--plot", "plot")
    if path is not None:
        require_writable(path)


@contextmanager
def figure(path: Path | None, title: str, across: str, up: str) -> Iterator[Any]:
    """Yield the axes of a new chart to draw on. Afterwards the chart is labelled and, if there is a path, saved."""
    require_plottable(path)
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    with matplotlib.rc_context(
        {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
    ):
        drawing = Figure(figsize=(6.4, 4), dpi=150, layout="constrained")
        vars(drawing)["_repr_png_"] = partial(_image, drawing, "png")  # a notebook then needs no pyplot
        chart = drawing.subplots()
        chart.xaxis.set_major_locator(MaxNLocator(integer=True))
        chart.yaxis.set_major_locator(MaxNLocator(integer=not up.startswith("expected")))
        yield chart
        chart.set(xlabel=across, ylabel=up, ylim=(0, None))
        # The title is wrapped here, because matplotlib's own wrapping reads $ as mathematics.
        chart.set_title(textwrap.fill(printable(title), 64))
        chart.grid(axis="y", alpha=0.3)
        chart.legend(edgecolor="none", framealpha=0.9, fontsize="small")
        if path is not None:
            write_atomically(path, _image(drawing, path.suffix[1:].lower()))


def _image(drawing: Any, kind: str) -> bytes:
    drawing.savefig(image := io.BytesIO(), format=kind)
    return image.getvalue()
