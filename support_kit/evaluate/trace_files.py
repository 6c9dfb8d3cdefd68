"""Traces as JSON Lines."""

from collections.abc import Iterable

from pydantic import ValidationError

from support_kit.base import BadInput, explain
from support_kit.decide.trace import FORMAT, Trace
from support_kit.files.storage import PathLike, check_format, json_lines, read_text, write_text


def save_traces(traces: Iterable[Trace], path: PathLike) -> None:
    write_text(path, "".join(trace.model_dump_json(fallback=str) + "\n" for trace in traces))


def load_traces(path: PathLike) -> list[Trace]:
    traces = []
    for number, row in json_lines(read_text(path), path):
        check_format(row, "trace", FORMAT, f"{path}, row {number}")
        try:
            traces.append(Trace.model_validate(row))
        except ValidationError as error:
            raise BadInput(f"{path}, row {number}: {explain(error)}") from None
    return traces
