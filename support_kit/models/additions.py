"""What you add to a business's intents and rows, and the stack file that keeps it."""

import json
from typing import Any, Self

from pydantic import ValidationError

from support_kit.base import BadInput, Frozen, explain
from support_kit.files.storage import PathLike, check_format, parse_json, read_text, write_text

FORMAT = 2  # adds `business`; a file without one is Cobalt Market's, and is still written as version 1


class Additions(Frozen):
    """It is all that a saved stack holds: the model is trained again from it."""

    intents: dict[str, str] = {}
    training: list[dict[str, Any]] = []
    calibration: list[dict[str, Any]] = []

    def save(self, path: PathLike, business: str | None) -> None:
        header = {"format": FORMAT, "business": business} if business else {"format": 1}
        write_text(path, json.dumps({**header, **self.model_dump()}, ensure_ascii=False, indent=1))

    @classmethod
    def load(cls, path: PathLike, business: str | None) -> Self:
        document = parse_json(read_text(path), str(path))
        check_format(document, "stack", FORMAT, path)
        if "training" not in document:
            raise BadInput(f'{path}: not a stack file (it has no "training").')
        if (owner := document.get("business")) != business:
            raise BadInput(f"{path}: adds to {owner or 'Cobalt Market'}. Load it with that business.")
        try:
            return cls.model_validate(document)
        except ValidationError as error:
            raise BadInput(f"{path}: {explain(error)}") from None
