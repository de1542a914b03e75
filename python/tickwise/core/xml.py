"""Reads the XML files of other simulators."""

from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from tickwise.core.errors import InputError, located
from tickwise.core.files import FilePath, require_path

_MAX_BYTES = 2**28


class NotModelledError(InputError):
    def __init__(self, what: str) -> None:
        super().__init__(f"Tickwise does not model {what}")


def read_bytes(path: FilePath) -> bytes:
    require_path(path)
    with located(str(path)):
        try:
            with Path(path).open("rb") as file:
                content = file.read(_MAX_BYTES + 1)
        except (OSError, ValueError) as error:
            raise InputError(getattr(error, "strerror", None) or error) from None
        if len(content) > _MAX_BYTES:
            raise InputError("it is larger than the limit of 256 MiB")
    return content


def parse(content: bytes) -> Element:
    try:
        return ElementTree.fromstring(content.lstrip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"it is not XML: {error}") from None


def attribute(element: Element, name: str) -> str:
    if (value := element.get(name)) is None:
        raise InputError(f"<{element.tag}> has no {name}")
    return value
