"""A Python function as a tool that an LLM can call: its schema comes from its signature and its docstring."""

import inspect
from collections.abc import Callable, Collection
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter, create_model

from support_kit.base import naming

Function = Callable[..., Any]


def schema_of(name: str, function: Function, hidden: Collection[str] = ()) -> dict[str, Any]:
    """The first two parameters, the world and the customer, are never the LLM's to set. Nor are the `hidden` ones."""
    schema = _parameters(function, frozenset(hidden)).model_json_schema()
    fields = {key: {k: v for k, v in field.items() if k != "title"} for key, field in schema["properties"].items()}
    parameters = {"type": "object", "properties": fields, "required": schema.get("required", [])}
    parameters |= {"$defs": schema["$defs"]} if "$defs" in schema else {}
    description = " ".join((inspect.getdoc(function) or "").split())
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


def arguments_for(function: Function, text: str, hidden: Collection[str] = ()) -> dict[str, Any]:
    """The arguments that the LLM wrote, checked against the same signature."""
    parameters = _parameters(function, frozenset(hidden))
    optional = {name for name, field in parameters.model_fields.items() if not field.is_required()}
    with naming("bad arguments"):
        given = TypeAdapter(dict[str, Any]).validate_json(text)
        # Many models write null for an optional argument that they mean to leave out.
        checked = parameters.model_validate({k: v for k, v in given.items() if v is not None or k not in optional})
    return {name: value for name, value in checked if name in checked.model_fields_set}


@cache
def _parameters(function: Function, hidden: frozenset[str]) -> type[BaseModel]:
    fields: dict[str, Any] = {
        each.name: (
            Any if each.annotation is each.empty else each.annotation,
            ... if each.default is each.empty else each.default,
        )
        for each in list(inspect.signature(function, eval_str=True).parameters.values())[2:]
        if each.name not in hidden and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    }
    return create_model("Arguments", __config__=ConfigDict(extra="forbid", coerce_numbers_to_str=True), **fields)
