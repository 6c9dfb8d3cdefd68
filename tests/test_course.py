"""The lessons' shape. nbval runs them."""

import re
from pathlib import Path
from statistics import median

import nbformat
import pytest

ROOT = Path(__file__).parent.parent
LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_has_short_cells_more_prose_than_code_and_few_exemptions(path):
    cells = nbformat.read(path, 4).cells
    code = [cell for cell in cells if cell.cell_type == "code"]
    exempt = [cell for cell in code if "nbval" in f"{cell.source} {cell.metadata.get('tags')}".lower()]
    assert median(len(cell.source.splitlines()) for cell in code) < 8
    assert 2 * sum(len(cell.source) for cell in code) < sum(len(cell.source) for cell in cells)
    assert len(exempt) <= len(code) / 5 and all("assert" in cell.source for cell in exempt)


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_prints_no_digits_that_depend_on_the_processor(path):
    outputs = [output for cell in nbformat.read(path, 4).cells for output in cell.get("outputs", [])]
    shown = " ".join(output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs)
    assert re.findall(r"\d\.\d{5,}", shown) == []


def test_every_link_leads_somewhere():
    pages = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
    for path in [*LESSONS, *ROOT.glob("exercises/**/[0-9]*[!t].ipynb")]:
        pages[path] = "\n".join(c.source for c in nbformat.read(path, 4).cells if c.cell_type == "markdown")
    links = [(path, link) for path, text in pages.items() for link in re.findall(r"\]\((?!http)([^)#\s]+)", text)]
    assert len(links) > 40 and [(path.name, link) for path, link in links if not (path.parent / link).exists()] == []
