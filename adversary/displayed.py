"""Records that print as they do in the terminal, and show as HTML in a notebook."""

from collections.abc import Callable
from typing import ClassVar


class Displayed:
    """The reports lie above the records, so the package's `__init__.py` supplies `render`."""

    render: ClassVar[Callable[..., str]]

    def __str__(self) -> str:
        return self.render(as_html=False)

    def _repr_html_(self) -> str:
        return self.render(as_html=True)
