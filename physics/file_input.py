"""Reads a whole file within a size limit, decodes its text, and turns failures into messages that name it."""

import codecs
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from physics.errors import SceneError


class TooLargeError(ValueError):
    """A file is over its size limit. The message is worded to follow the file's name."""


def read_limited(path: Path, most: int) -> bytes:
    """Read a file of at most `most` bytes, or raise OSError or TooLargeError.

    A pipe or a device, which tells no size, is read only as far as the limit.
    """
    chunks: list[bytes] = []
    with path.open("rb") as file:
        size, read = os.fstat(file.fileno()).st_size, 0
        while max(size, read) <= most and (chunk := file.read(max(size, 1 << 20))):
            chunks.append(chunk)
            read += len(chunk)
    if max(size, read) > most:
        raise TooLargeError(f"the file is larger than the limit of {most / 1e6:,g} MB")
    return b"".join(chunks)


@contextlib.contextmanager
def name_file_in_errors(file: str | Path) -> Iterator[None]:
    """Turn a failure to read or understand a file into a SceneError that names it."""
    try:
        yield
    except FileNotFoundError:
        raise SceneError(f"{file}: there is no such file") from None
    except OSError as error:
        raise SceneError(f"{file}: it cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise SceneError(f"{file}: {error}") from None


def decode_text(data: bytes, fallback: str | None = None) -> str:
    """Decode Unicode text, with "\\n" for each line end.

    Raise UnicodeDecodeError, unless an 8-bit `fallback` is named.
    """
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encoding = "utf-32"
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif len(data) >= 2 and (data[0] == 0) != (data[1] == 0):
        # These files start with an ASCII character, so a zero byte beside it shows UTF-16 and its byte order.
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    else:
        encoding = "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        if fallback is None:
            raise
        text = data.decode(fallback, "replace")
    # Old Windows tools end a file with Ctrl-Z.
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
