"""What the user can say about a data file. Each field is a flag of the commands that read one."""

from dataclasses import dataclass
from typing import Annotated

from typer import Option


@dataclass(frozen=True)
class ReadOptions:
    label: Annotated[
        str | None, Option(metavar="COLUMN", help="The label's column, by name or by number from 1.")
    ] = None
    positive: Annotated[str | None, Option(metavar="VALUE", help="The label that is positive.")] = None
    kind: Annotated[
        str | None, Option("--input", metavar="FORMAT", help="csv, tsv, arff, libsvm, jsonl or text.")
    ] = None
    header: Annotated[
        bool | None,
        Option("--header/--no-header", help="Whether the first row names the columns.", show_default=False),
    ] = None
    delimiter: Annotated[str | None, Option(metavar="CHAR", help="What separates the cells.")] = None
    encoding: Annotated[str | None, Option(metavar="NAME", help="The file's text encoding.")] = None
    numbers: Annotated[
        str | None, Option(metavar="T|categories", help="A number is present if above T, or is a category.")
    ] = None
    comma: Annotated[
        str | None, Option(metavar="decimal|thousands", help="Whether a cell 1,200 is 1.2 or 1200.")
    ] = None
    ignore: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Leave a column out. May be repeated.")
    ] = None
    words: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Read a column as a bag of words. May be repeated.")
    ] = None
    skip: Annotated[list[int] | None, Option(metavar="LINE", help="Leave a line out. May be repeated.")] = (
        None
    )
    allow_conflicts: Annotated[
        bool, Option("--allow-conflicts", help="Accept equal rows with opposite labels.")
    ] = False
    multiline: Annotated[bool, Option("--multiline", help="Accept quoted cells that span lines.")] = False
