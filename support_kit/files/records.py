"""A record as people type it: its field names in any spelling, and a blank for what is missing."""

from functools import cache
from typing import Any

from pydantic import model_validator

from support_kit.base import Frozen
from support_kit.files.rows import is_blank, key_of


class Record(Frozen):
    @model_validator(mode="before")
    @classmethod
    def _blank_means_missing(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        fields = _fields_by_key(cls)
        return {fields.get(key_of(str(key)), key): value for key, value in data.items() if not is_blank(value)}

    @classmethod
    def unknown(cls, data: dict[Any, Any]) -> list[str]:
        """The filled fields that this record has no place for."""
        fields = _fields_by_key(cls)
        return [key for key in data if isinstance(key, str) and key_of(key) not in fields and not is_blank(data[key])]


@cache
def _fields_by_key(record: type[Record]) -> dict[str, str]:
    return {key_of(name): name for name in record.model_fields}
