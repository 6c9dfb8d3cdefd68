"""The lessons' shape, and that the functions written in them are the package's. nbval runs them."""

import ast
import inspect
import pkgutil
import re
import textwrap
from pathlib import Path
from statistics import median

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parent.parent
LESSONS = {path: nbformat.read(path, 4).cells for path in sorted((ROOT / "notebooks").glob("*.ipynb"))}
HELD = [
    (path, cell, name) for path, cells in LESSONS.items() for cell in cells for name in cell.metadata.get("package", ())
]

every_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


def of_type(kind, cells):
    return [cell for cell in cells if cell.cell_type == kind]


def shown_by(cells):
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return "\n".join(output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs)


@every_lesson
def test_a_lesson_has_few_and_short_cells_more_prose_than_code_and_few_exemptions(path):
    cells, code = LESSONS[path], of_type("code", LESSONS[path])
    exempt = [cell for cell in code if "nbval" in f"{cell.source} {cell.metadata.get('tags')}".lower()]
    assert len(cells) <= 50
    assert median(len(cell.source.splitlines()) for cell in code) < 8
    assert 2 * sum(len(cell.source) for cell in code) < sum(len(cell.source) for cell in cells)
    assert len(exempt) <= len(code) / 5 and all("assert" in cell.source for cell in exempt)


@every_lesson
def test_a_lesson_opens_with_its_title_its_time_and_the_install_cell(path):
    install, in_lesson_0 = (of_type("code", LESSONS[each])[0] for each in (path, min(LESSONS)))
    assert re.match(rf"# {int(path.name[:2])}\. .+\n\n\*About \d+ minutes\.\*", LESSONS[path][0].source)
    assert "install" in install.metadata.get("tags", ()) and install.source == in_lesson_0.source
    assert re.search(r"^ +%pip install", install.source, re.MULTILINE)


@every_lesson
def test_a_lesson_says_what_this_is_called_at_work_and_where_to_read_on(path):
    prose = "\n".join(cell.source for cell in of_type("markdown", LESSONS[path]))
    at_work = prose.partition("## At work")[2].partition("\n## ")[0]
    assert 2 <= len(set(re.findall(r"https://[^)>\s]+", at_work))) <= 3


@every_lesson
def test_a_lesson_prints_no_digits_that_depend_on_the_processor(path):
    assert re.findall(r"\d\.\d{5,}", shown_by(LESSONS[path])) == []


def test_lesson_0_introduces_at_most_eight_terms():
    prose = "\n".join(cell.source for cell in of_type("markdown", LESSONS[min(LESSONS)]))
    assert 0 < len(re.findall(r"\*\*[^*]+\*\*", prose)) <= 8


def test_every_link_leads_somewhere():
    pages = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
    for path in [*LESSONS, *ROOT.glob("exercises/**/*.ipynb")]:
        if ".ipynb_checkpoints" not in path.parts:
            pages[path] = "\n".join(cell.source for cell in of_type("markdown", nbformat.read(path, 4).cells))
    links = [(path, link) for path, text in pages.items() for link in re.findall(r"\]\((?!http)([^)#\s]+)", text)]
    assert len(links) > 40 and [(path.name, link) for path, link in links if not (path.parent / link).exists()] == []


class Bare(ast.NodeTransformer):
    """Takes away annotations and docstrings."""

    def visit_FunctionDef(self, node):
        node.returns, node.body = None, node.body[1:] if ast.get_docstring(node) else node.body
        return self.generic_visit(node)

    def visit_arg(self, node):
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node):
        return node.value and ast.Assign([node.target], node.value, lineno=node.lineno)


def function_in(source, name):
    functions = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]
    (found,) = [node for node in functions if node.name == name.rpartition(".")[2]]
    return Bare().visit(found)


@pytest.mark.parametrize(("path", "cell", "name"), HELD, ids=[f"{path.name[:2]}-{name}" for path, _, name in HELD])
def test_a_held_cell_is_the_packages_function(path, cell, name):
    function = pkgutil.resolve_name(name)
    source = textwrap.dedent(inspect.getsource(getattr(function, "fget", function)))
    assert name.startswith("support_kit.")
    assert ast.unparse(function_in(cell.source, name)) == ast.unparse(function_in(source, name))


def test_the_learner_writes_at_least_325_lines_of_the_package():
    written = {}
    for _, cell, name in HELD:
        if name.startswith("support_kit.course."):  # a stage that only the lessons use
            continue
        function = function_in(cell.source, name)
        lines = cell.source.splitlines()[function.lineno - 1 : function.end_lineno]
        written[name] = sum(bool(line.strip()) for line in lines)
    assert sum(written.values()) >= 325, written


@pytest.mark.slow
@every_lesson
def test_your_turn_changes_what_the_prose_says_it_will(path):
    notebook = nbformat.read(path, 4)
    cells = notebook.cells
    turns = {at: cell.metadata.your_turn for at, cell in enumerate(cells) if "your_turn" in cell.metadata}
    assert turns
    for at, turn in turns.items():
        assert turn.old in cells[at].source and turn.shows not in shown_by(cells[at:])
        cells[at].source = cells[at].source.replace(turn.old, turn.new)
    client = NotebookClient(notebook, timeout=300, kernel_name="python3", resources={"metadata": {"path": path.parent}})
    with client.setup_kernel():
        for at, cell in enumerate(cells):
            client.execute_cell(cell, at)
            turns = {start: turn for start, turn in turns.items() if turn.shows not in shown_by(cells[start : at + 1])}
            if not turns:
                break
    assert turns == {}
