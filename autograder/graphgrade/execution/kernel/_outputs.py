"""Collect one cell's outputs, in nbformat's shape, up to the output limits."""

import base64
import io
import os
from typing import Any

# Every output costs this much of the text limit, so that a flood of empty ones ends too.
OUTPUT_COST = 50
ERROR_CHARACTERS = 10_000
MAX_ERRORS = 5


class Outputs:
    """The running cell's outputs. What is past a limit is dropped, and the cell goes on."""

    def __init__(self) -> None:
        self.begin(characters=0, rich_characters=0)

    def begin(self, characters: int, rich_characters: int) -> None:
        """Start a cell that may show so much plain text, and so much of figures and HTML."""
        self._allowed = characters, rich_characters
        self._errors = 0
        self.clear()

    def clear(self) -> None:
        """Forget what the cell has shown so far."""
        self._text_left, self._rich_left = self._allowed
        self._items: list[dict[str, Any]] = []
        self._by_display_id: dict[str, dict[str, Any]] = {}
        self.cut = False
        self.clear_before_next = False

    def write(self, name: str, text: str) -> None:
        """Add text to stdout or stderr."""
        if self.clear_before_next:
            self.clear()
        if text := self._fit(text):
            if not self._items or self._items[-1].get("name") != name:
                self._add({"output_type": "stream", "name": name, "text": []})
            self._items[-1]["text"].append(text)

    def show(
        self, kind: str, data: dict[str, Any], metadata: Any, display_id: str | None = None
    ) -> None:
        """Add a `display_data` or `execute_result` output."""
        if self.clear_before_next:
            self.clear()
        if self._text_left <= 0:
            self.cut = True
            return
        item = {"output_type": kind, "data": self._bundle(data), "metadata": _sizes(metadata)}
        self._add(item)
        if display_id:
            self._by_display_id[display_id] = item

    def update(self, display_id: str, data: dict[str, Any]) -> None:
        """Replace what an earlier `display` of this cell showed."""
        if item := self._by_display_id.get(display_id):
            for mime, content in item["data"].items():
                if mime == "text/plain":
                    self._text_left += len(content)
                else:
                    self._rich_left += len(content)
            item["data"] = self._bundle(data)

    def error(self, name: str, message: str, traceback: list[str]) -> None:
        """Add an error, which is shown even after a flood."""
        self._errors += 1
        if self._errors <= MAX_ERRORS:
            self._add(
                {
                    "output_type": "error",
                    "ename": name[:100],
                    "evalue": message[:1000],
                    "traceback": "\n".join(traceback)[:ERROR_CHARACTERS].splitlines(),
                }
            )

    def collected(self) -> list[dict[str, Any]]:
        """The cell's outputs."""
        return [i | {"text": "".join(i["text"])} if "text" in i else i for i in self._items]

    def _add(self, item: dict[str, Any]) -> None:
        self._text_left -= OUTPUT_COST
        self._items.append(item)

    def _fit(self, text: str) -> str:
        kept = text[: max(self._text_left, 0)]
        self._text_left -= len(kept)
        self.cut |= len(kept) < len(text)
        return kept

    def _bundle(self, data: dict[str, Any]) -> dict[str, str]:
        bundle = {}
        for mime, content in data.items():
            if isinstance(content, bytes):
                content = base64.b64encode(content).decode()
            if not isinstance(content, str):
                continue
            if mime == "text/plain":
                bundle[mime] = self._fit(content)
            elif len(content) <= self._rich_left:
                self._rich_left -= len(content)
                bundle[mime] = content
            else:
                self.cut = True
        return bundle


def _sizes(metadata: Any) -> dict[str, dict[str, int]]:
    """The only output metadata worth keeping: how large to draw a picture."""
    return {
        mime: {side: size for side, size in about.items() if type(size) is int}
        for mime, about in (metadata or {}).items()
        if isinstance(about, dict)
    }


class Stream(io.TextIOBase):
    """`sys.stdout` or `sys.stderr` inside a notebook."""

    encoding = "utf-8"

    def __init__(self, outputs: Outputs, name: str, descriptor: int) -> None:
        self.name = name
        self._outputs = outputs
        self._descriptor = descriptor
        self._process = os.getpid()

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if os.getpid() == self._process:
            self._outputs.write(self.name, text)
        else:  # a multiprocessing worker, whose copy of the outputs nobody will read
            os.write(self._descriptor, text.encode(errors="replace"))
        return len(text)

    def fileno(self) -> int:
        return self._descriptor

    def writable(self) -> bool:
        return True
