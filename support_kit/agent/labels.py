"""A business's labelled rows, with each label as its question spells it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from support_kit.base import BadInput, log
from support_kit.decide import Question
from support_kit.decide.questions import Value
from support_kit.files.storage import PathLike, is_path
from support_kit.files.values import is_blank, key_of, to_boolean, to_text
from support_kit.text.ticket_files import load_labelled

if TYPE_CHECKING:
    from support_kit.agent.business import Business

NO_LABELS = ("text", "language", "orders", "requests")


def files_in(source: Any) -> list[PathLike]:
    """The file or the list of files that a field of a business names. Rows are no files."""
    return [each for each in (source if isinstance(source, list | tuple) else [source]) if is_path(each)]


def rows_for(business: "Business", source: Any, where: str) -> list[dict[str, Any]]:
    """A business's labelled rows, from a file or as given, with each label as its question spells it."""
    if not is_path(source) and files_in(source):
        return [row for path in source for row in rows_for(business, path, where)]
    rows, unused = _read(business, source, where)
    if unused:
        raise BadInput(
            f"{source if is_path(source) else where}: no question of {business.name} uses the column {unused[0]!r}. "
            f"Add a question of that name or, if the column holds no label, say so: not_labels=[{unused[0]!r}]."
        )
    return [{name: value for name, value in row.items() if name not in business.not_labels} for row in rows]


def added_rows(business: "Business", source: Any, where: str) -> list[dict[str, Any]]:
    """Rows that are added to a stack may carry notes of their own, so a column that is unused only gets a warning."""
    rows, unused = _read(business, source, where)
    if unused:
        log.warning("%s: no question of %s uses the column %s.", where, business.name, ", ".join(map(repr, unused)))
    return rows


def _read(business: "Business", source: Any, where: str) -> tuple[list[dict[str, Any]], list[str]]:
    """The rows, and the columns that no question uses."""
    by_key = {key_of(question.name): question for question in business.all_questions}
    if is_path(source) or hasattr(source, "columns"):
        where, source = str(source) if is_path(source) else where, load_labelled(source, own=list(by_key))
    harmless = set(map(key_of, [*business.not_labels, *NO_LABELS]))
    rows, unused = [], {}
    for number, given in enumerate(source, start=1):
        if not isinstance(given, Mapping) or not isinstance(given.get("text"), str):
            raise BadInput(f'{where}, labelled row {number}: has no "text".')
        row = {column: value for column, value in given.items() if key_of(column) not in by_key}
        for column, value in {**getattr(given, "others", {}), **given}.items():
            question = by_key.get(key_of(column))
            if question and (column in given or question.kind != "extract" or question.pattern):
                try:
                    row |= _label(question, value)
                except ValueError as error:
                    raise BadInput(f"{where}, labelled row {number}: {error}") from None
            elif key_of(column) not in harmless and not is_blank(value):
                unused[column] = True
        rows.append(row)
    return rows, list(unused)


def _label(question: Question, value: object) -> dict[str, Value]:
    """A blank is no label, except that it says "none" to an extract question."""
    blank = is_blank(value) or value != value  # NaN is a DataFrame's blank
    if question.kind == "extract":
        if not question.pattern:
            raise ValueError(f"{question.name} is labelled in the column `orders`, which lists every order named.")
        return {question.name: None if blank or key_of(str(value)) == "none" else to_text(value)}
    if blank:
        return {}
    if question.kind == "yes_no":
        try:
            return {question.name: to_boolean(value)}
        except ValueError as error:
            raise ValueError(f"{question.name}: {error}") from None
    if isinstance(value, str) and value in question.options:
        return {question.name: value}
    typed = key_of(to_text(value).removesuffix(".0"))  # a spreadsheet writes the score 2 as 2.0
    if option := next((each for each in question.options if key_of(each) == typed), None):
        return {question.name: option}
    raise ValueError(f"unknown {question.name} {value!r}. Known: {', '.join(question.options)}.")
