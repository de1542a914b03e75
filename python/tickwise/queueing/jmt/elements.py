"""JMT's XML, which stores each part as a Java class with its constructor's arguments."""

import math
from xml.etree.ElementTree import Element

from tickwise.core.errors import InputError


def to_number(text: str | None, what: str) -> float:
    try:
        if math.isfinite(value := float(text or "")):
            return value
    except ValueError:
        pass
    raise InputError(f"{what} must be a number, got {text!r}")


def to_whole(text: str | None, what: str) -> int:
    if (value := to_number(text, what)) != int(value):
        raise InputError(f"{what} must be a whole number, got {text!r}")
    return int(value)


def to_truth(text: str | None, what: str) -> bool:
    if (word := (text or "").strip().lower()) not in ("true", "false"):
        raise InputError(f"{what} must be true or false, got {text!r}")
    return word == "true"


class Parameter:
    """A section, or one of its parameters at any depth."""

    def __init__(self, element: Element) -> None:
        self._element = element
        self.name = element.get("name", "")
        self.kind = element.get("className") or element.get("classPath", "").rpartition(".")[2]
        self.text = (element.findtext("value") or "").strip()

    @property
    def number(self) -> float:
        return to_number(self.text, self.name)

    @property
    def whole(self) -> int:
        return to_whole(self.text, self.name)

    @property
    def items(self) -> list[Parameter]:
        return [Parameter(it) for it in self._element if it.tag in ("parameter", "subParameter")]

    @property
    def values(self) -> list[str]:
        """All the values inside it."""
        return [(it.text or "").strip() for it in self._element.iter("value")]

    def unpack(self, count: int) -> list[Parameter]:
        if len(items := self.items) != count:
            raise InputError(f"{self.name or self.kind} has {len(items)} parts instead of {count}")
        return items

    def get(self, *names: str) -> Parameter | None:
        return next((it for it in self.items if it.name in names), None)

    def need(self, *names: str) -> Parameter:
        if (found := self.get(*names)) is None:
            raise InputError(f"{self.name or self.kind} has no {names[0]}")
        return found

    def by_class(self) -> dict[str, Parameter]:
        names = [it.text or "" for it in self._element.findall("refClass")]
        return dict(zip(names, self.unpack(len(names)), strict=True))

    def of_class(self, name: str) -> Parameter:
        if (found := self.by_class().get(name)) is None:
            raise InputError(f'{self.name} has no entry for class "{name}"')
        return found
