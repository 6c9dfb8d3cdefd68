"""The lab's Save button. It replaces no file unasked, and prints Python that runs as it stands."""

from collections.abc import Callable
from pathlib import Path

import ipywidgets as ui

from support_kit.base import BadInput
from support_kit.decide import Thresholds
from support_kit.display import macros
from support_kit.widgets.panel import button, on_change, pane, row

SAVE, REPLACE = "Save to", "Replace"


class Saver:
    def __init__(self, save: Callable[[Path], None]) -> None:
        self._save = save
        self.file = on_change(ui.Text("my_thresholds.json"), self.clear)
        # Replace is a button of its own, so that a double click on Save cannot press it.
        self.button, self.replace = button(SAVE, self._clicked), button(REPLACE, lambda: self._clicked(replace=True))
        self.status = pane()
        self.widget = ui.VBox([row(self.button, self.file, self.replace), self.status])
        self.clear()

    def clear(self) -> None:
        self.status.value, self.replace.layout.display = "", "none"

    def _clicked(self, replace: bool = False) -> None:
        self.clear()
        file = Path(self.file.value)
        try:
            if file.name != self.file.value or file.suffix != ".json":
                raise BadInput("Give a file name that ends in .json, with no folder.")
            if file.exists() and not replace:
                Thresholds.load(file)  # no other kind of file may be replaced
                self.replace.layout.display = None
                raise BadInput(f"Not saved: {file} is already there. Press {REPLACE}, or give another name.")
            self._save(file)
            self.status.value = macros("lab.html").saved(file.resolve(), repr(str(file.resolve())))
        except BadInput as error:
            self.status.value = macros("parts.html").note(error, failed=True)
