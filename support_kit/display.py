"""HTML comes from the Jinja templates in `templates/`. They escape every value, so a customer's text stays text."""

from functools import cache
from pathlib import Path
from typing import Any

TEMPLATES = Path(__file__).with_name("templates")
LIVE_ONLY = "/* Live widgets */"  # a saved output has no use for the stylesheet from here on


def said(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else str(value)


def in_figures(threshold: float | None) -> str:
    return "never" if threshold is None else f"{threshold:.2f}"


def against(confidence: float, threshold: float | None) -> str:
    """A confidence beside its threshold. It never says that a number is below itself."""
    shown, needed = f"{confidence:.2f}", in_figures(threshold)
    if threshold is None:
        return f"{shown}, never accepted"
    if confidence >= threshold:
        return f"{shown} ≥ {needed}"
    return f"just under {needed}" if shown == needed else f"{shown} < {needed}"


@cache
def _environment() -> Any:
    from jinja2 import Environment, FileSystemLoader

    jinja = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    jinja.filters.update(said=said, in_figures=in_figures, against=against, whole="{:,.0f}".format)
    jinja.globals["ui"] = jinja.get_template("parts.html").module
    return jinja


def macros(template: str) -> Any:
    """A template's macros, to call like functions. Each gives HTML."""
    return _environment().get_template(template).module


@cache
def stylesheet(live: bool = False) -> str:
    whole = (TEMPLATES / "style.css").read_text(encoding="utf-8")
    return " ".join((whole if live else whole.partition(LIVE_ONLY)[0]).split())


def card(html: str) -> str:
    """HTML from a template, with the styles that it needs. The classes keep MathJax away from "$5 or $6"."""
    return f'<div class="sk tex2jax_ignore mathjax_ignore"><style>{stylesheet()}</style>{html}</div>'


def draw(thing: object, **values: object) -> str:
    """An object as the template in `cards/` draws it that is named after its class, or after a parent class."""
    template = _environment().select_template([f"cards/{kind.__name__}.html" for kind in type(thing).__mro__])
    return str(template.render(it=thing, **values))
