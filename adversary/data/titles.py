"""The titles that may stand above the rows of a file."""

from adversary.data.reader import Record, plain_label

_MOST_TITLES = 20


def recurring(cells: list[str], others: list[Record]) -> set[int]:
    """The columns in which another row has the same cell as this one. Empty cells do not count."""
    return {
        column
        for _, row in others
        for column, (cell, other) in enumerate(zip(cells, row, strict=False))
        if cell and plain_label(cell) == plain_label(other)
    }


def count_titles(sample: list[Record], width: int, rows: int) -> int:
    """How many of the first lines are titles, if at least so many `rows` must remain.

    A title is narrower than `width`, or has one cell, or is a comment. It shares no cell with a line below it.
    """
    count = 0
    for _, cells in sample[:-rows][:_MOST_TITLES]:
        is_unlike_a_row = len(cells) < width or not any(cells[1:]) or cells[0].startswith("# ")
        if not is_unlike_a_row or recurring(cells, sample[count + 1 :]):
            break
        count += 1
    return count
