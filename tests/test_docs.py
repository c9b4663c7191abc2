"""The manual's commands and code run as they are written."""

import dataclasses
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import adversary
import learners
import proofs
from adversary import testing
from tests.support.effort import reaches, refutes, time_ends_once

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# (\w+\.py)")


def write_named_files(page):
    """A block that begins with `# my.py` is that file, or goes on with it."""
    for _, code in BLOCK.findall(page.read_text()):
        if named := FILE_NAME.match(code):
            with open(named[1], "a" if "continued" in code.partition("\n")[0] else "w") as file:
                file.write(code + "\n\n")


def enough_for(line):
    """What a command that would use all of its time must find. test_adapters.py takes river's Perceptron to the end."""
    if "# exits 1" in line:
        return refutes
    return reaches(16) if "river.linear_model:Perceptron" in line else lambda ledger: False


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_page(page, cli):
    shutil.copytree(ROOT / "examples", "examples")
    write_named_files(page)
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python" and not FILE_NAME.match(code):
            Path("snippet.py").write_text(code)
            subprocess.run([sys.executable, "snippet.py"], check=True)
        for line in code.splitlines() if language == "sh" else ():
            command = line.partition("adversary ")[2]
            if command:
                arguments, _, file = command.partition("#")[0].partition(" > ")
                with time_ends_once(enough_for(line), after=1):
                    output = cli(*shlex.split(arguments))
                expected = re.search(r"# exits (\d)", line)
                assert output.code == (int(expected[1]) if expected else 0), (line, output.err)
                if file:
                    Path(file.strip()).write_text(output.out)
    if tests := list(Path().glob("test_*.py")):
        subprocess.run([sys.executable, "-m", "pytest", "-q", "--hypothesis-seed=0", *tests], check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


def test_the_files_that_the_architecture_names_exist():
    named = re.findall(
        r"`((?:adversary|proofs|learners|tests)/[\w/.]*)`", (ROOT / "docs/architecture.md").read_text()
    )
    assert named and [path for path in named if not (ROOT / path).exists()] == []


@pytest.mark.slow
def test_the_readme_shows_what_the_commands_print(cli):
    write_named_files(PAGES[0])
    shown = re.findall(r"^\$ adversary (.*)\n(.*)", PAGES[0].read_text(), re.MULTILINE)
    assert len(shown) == 2
    for command, headline in shown:
        assert cli(*shlex.split(command), "--time", 200).text.startswith(headline)


def test_every_public_name_is_in_the_reference():
    spans = " ".join(re.findall(r"`([^`\n]+)`", (ROOT / "docs/reference/api.md").read_text()))
    names = [name for module in (adversary, testing, learners, proofs) for name in module.__all__]
    for kind in (learners.Clause, learners.Term, learners.Formula):
        names += [f"{kind.__name__}.{member}" for member in vars(kind) if not member.startswith("_")]
    names += [f"{field.name}=" for field in dataclasses.fields(proofs.Claim)[1:]]
    assert [name for name in names if not re.search(rf"\b{name}(?!\w)", spans)] == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / path for path in re.findall(r"\]\(([^)#]*)", PAGES[0].read_text())}
    assert set(PAGES[1:]) <= linked
