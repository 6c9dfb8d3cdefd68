"""Sphinx's settings for the course site. `.ci/site OUT` gathers the pages and builds it."""

import re
import sys
from pathlib import Path

import nbformat
from docutils import nodes
from pygments.lexers import TextLexer
from sphinx.util.docutils import SphinxDirective

sys.path.insert(0, str(Path(__file__).parent))
from live_lab import first_page_lab, make_labs_live

from support_kit.widgets.panel import VIEW

project = html_title = "support-kit"
extensions = ["myst_nb"]
include_patterns = ["*.md", "notebooks/*.ipynb", "exercises/*.ipynb", "docs/*.md", "*/LABELS.md", "**/README.md"]
suppress_warnings = ["toc.not_included"]  # the README and the like are only linked to
nb_execution_mode = "off"
nb_merge_streams = True
myst_enable_extensions = ["html_image"]
myst_heading_anchors = 4

html_theme = "sphinx_book_theme"
html_theme_options = {"use_fullscreen_button": False, "navbar_persistent": []}
html_show_search_summary = False  # it fetches each page, which a browser refuses to do from disk
html_show_copyright = False
html_static_path = ["static"]
html_css_files = ["site.css"]
html_js_files = [("lab.js", {"defer": "defer"})]

LINK = re.compile(r"\[([^\]]+)\]\((?!\w+:|#)([^)#\s]+)[^)\s]*\)")


def unlinked(markdown, folder):
    """The site has no page for a folder or a solution, so a link to one is left as its words."""

    def link(match):
        target = folder / match[2]
        return match[1] if target.is_dir() or "solutions" in target.parts else match[0]

    return LINK.sub(link, markdown)


def prepare(app, name, source):
    path = Path(app.env.doc2path(name))
    if path.suffix == ".md":
        source[0] = unlinked(source[0], path.parent)
        return
    notebook = nbformat.reads(source[0], 4)
    make_labs_live(notebook, path.parent)
    notebook.cells = [cell for cell in notebook.cells if "install" not in cell.metadata.get("tags", ())]
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = unlinked(cell.source, path.parent)
        elif cell.cell_type == "code":  # a widget's controls need a kernel, and its still picture stays
            cell.outputs = [output for output in cell.outputs if VIEW not in output.get("data", ())]
    source[0] = nbformat.writes(notebook)


class Lab(SphinxDirective):
    def run(self):
        return [nodes.raw("", first_page_lab(), format="html")]


def setup(app):
    app.add_lexer("csv", TextLexer)
    app.connect("source-read", prepare)
    app.add_directive("threshold-lab", Lab)
