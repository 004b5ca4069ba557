"""Text from files, whatever editor or system saved them."""

import codecs


def decoded(data: bytes, fallback: str | None = None) -> str:
    """The text, with "\\n" for each line end. Raises UnicodeDecodeError, unless an 8-bit `fallback` is named."""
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
