"""A business's labelled rows, with each label as its question spells it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from support_kit.base import BadInput, log, naming
from support_kit.decide.questions import Question, Value
from support_kit.files.storage import PathLike, is_path
from support_kit.files.values import is_blank, key_of, to_boolean, to_text
from support_kit.text.ticket_files import is_table, load_labelled

NO_LABELS = ("text", "language", "orders", "requests")


def files_in(source: Any) -> list[PathLike]:
    """The file or the list of files that a field of a business names. Rows are no files."""
    return [each for each in (source if isinstance(source, list | tuple) else [source]) if is_path(each)]


def labelled_rows(
    source: Any, questions: Sequence[Question], where: str, not_labels: Collection[str] = (), strict: bool = False
) -> list[dict[str, Any]]:
    """From rows, a DataFrame or files. A column that no question uses gets a warning or, if `strict`, an error."""
    if not is_path(source) and files_in(source):
        return [row for path in source for row in labelled_rows(path, questions, where, not_labels, strict)]
    where = str(source) if is_path(source) else where
    # An extract with no pattern has no column of its own: it learns from `orders`.
    asked = {key_of(each.name): each for each in questions if each.kind != "extract" or each.pattern}
    ignored = set(map(key_of, [*not_labels, *NO_LABELS]))
    rows, unused = [], set()
    for number, given in enumerate(load_labelled(source, own=asked) if is_table(source) else source, start=1):
        with naming(f"{where}, labelled row {number}"):
            if not isinstance(given, Mapping) or not isinstance(given.get("text"), str):
                raise ValueError('has no "text".')
            row = {column: given[column] for column in given if column in NO_LABELS}
            for column in (column for column in given if key_of(column) not in ignored):
                if question := asked.get(key_of(column)):
                    row |= _label(question, given[column])
                elif not is_blank(given[column]):
                    unused.add(column)
            rows.append(row)
    fault = f"{where}: no question uses the column {', '.join(map(repr, sorted(unused)))}."
    if unused and strict:
        raise BadInput(f"{fault} Add a question of that name or, if it is no label, say not_labels={sorted(unused)}.")
    if unused:
        log.warning(fault)
    return rows


def _label(question: Question, value: object) -> dict[str, Value]:
    """A blank is no label, except that it says "none" to an extract question."""
    blank = is_blank(value) or value != value  # NaN is a DataFrame's blank
    if question.kind == "extract":
        return {question.name: None if blank or key_of(str(value)) == "none" else to_text(value)}
    if blank:
        return {}
    if question.kind == "yes_no":
        with naming(question.name):
            return {question.name: to_boolean(value)}
    if isinstance(value, str) and value in question.options:
        return {question.name: value}
    typed = key_of(to_text(value).removesuffix(".0"))  # a spreadsheet writes the score 2 as 2.0
    for option in question.options:
        if key_of(option) == typed:
            return {question.name: option}
    raise ValueError(f"unknown {question.name} {value!r}. Known: {', '.join(question.options)}.")
