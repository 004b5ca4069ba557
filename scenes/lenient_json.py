"""JSON as people write it: in any Unicode encoding, with comments and trailing commas, but with nothing ambiguous."""

import json
import math
import re
from typing import Any, Final

from physics.errors import SceneError
from physics.file_input import decode_text
from physics.model.limits import DEEPEST_NESTING

_STRING: Final = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"'
_NUMBER: Final = r"-?\d++(?:\.\d++)?(?:[eE][-+]?\d++)?"
# Comments, and the spaces that come with text copied from a web page.
_BLANKS: Final = re.compile(rf'({_STRING}|".*)|(?://|#).*|/\*(?s:.*?)(\*/|\Z)|[\u00a0\u202f\u200b\ufeff]')
_TOKENS: Final = re.compile(rf'({_STRING})(\s*:)?|".*|[][{{}}]|,(?=\s*[]}}])|NaN|-?Infinity|{_NUMBER}')
# Four numbers are a valid rotation, so here alone a decimal comma could pass unseen.
_ROTATION: Final = re.compile(rf"\s*\[\s*{_NUMBER}(?:,\s*{_NUMBER}){{3}}\s*]")
_DECIMAL_COMMA: Final = re.compile(r"-?\d+,\d+")


def parse(data: bytes) -> Any:
    """Parse a file's bytes. Raise SceneError, naming the line."""
    try:
        text = decode_text(data)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise SceneError(f"line {line}: this is not Unicode text; a scene is JSON, saved as UTF-8") from None
    text = _without_trailing_commas(_BLANKS.sub(_blanked, text))
    if not text.strip():
        raise SceneError("the file is empty")
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise SceneError(f"line {error.lineno}, column {error.colno}: {_explanation(error)}") from None


def _blanked(found: re.Match[str]) -> str:
    """Replace a comment or an odd space by spaces, so that everything keeps its line and column."""
    if found[2] == "":
        raise _fault(found, "this comment is never closed by */")
    return found[1] or re.sub(r".", " ", found[0])


def _fault(found: re.Match[str], problem: str) -> SceneError:
    line = found.string.count("\n", 0, found.start()) + 1
    return SceneError(f"line {line}: {problem}")


def _without_trailing_commas(text: str) -> str:
    """Blank out trailing commas. On the way, refuse what the json module lets through."""
    open_keys: list[set[str]] = [set()]
    kept, start = [], 0
    for found in _TOKENS.finditer(text):
        token = found[0]
        if found[1]:
            _check_string(found, open_keys[-1])
        elif token in "[{":
            open_keys.append(set())
            if len(open_keys) > DEEPEST_NESTING:
                raise _fault(found, f"brackets are nested more than {DEEPEST_NESTING} deep")
        elif token in "]}":
            open_keys = open_keys[:-1] or [set()]
        elif token == ",":
            kept.append(text[start : found.start()])
            start = found.end()
        elif token[0] != '"' and not math.isfinite(float(token)):
            raise _fault(found, f"{token[:20]} is not a finite number")
    return " ".join([*kept, text[start:]])


def _check_string(found: re.Match[str], keys: set[str]) -> None:
    """Refuse a bad escape, a key that its object has already, or a decimal comma in a rotation."""
    string = found[1][1:-1]
    if "\\" in string:
        try:
            string = json.loads(found[1], strict=False)
            string.encode()
        except json.JSONDecodeError:
            raise _fault(found, "in text, write a backslash as \\\\, or use / in a path") from None
        except UnicodeEncodeError:
            raise _fault(found, "a \\u escape here is only half of a character") from None
    if not found[2]:
        return
    if string in keys:
        raise _fault(found, f'"{string}" is given twice; keep one')
    keys.add(string)
    if (
        string == "rotation"
        and (numbers := _ROTATION.match(found.string, found.end()))
        and (comma := _DECIMAL_COMMA.search(numbers[0]))
        and ", " in numbers[0]
    ):
        raise _fault(
            found, f"is {comma[0]} one number or two? Write decimals with a point, or put a space after each comma"
        )


def _explanation(error: json.JSONDecodeError) -> str:
    """Reword an error of the json module for someone who typed the file."""
    before, rest = error.doc[: error.pos], error.doc[error.pos :]
    if not rest.strip() or (error.msg.startswith("Unterminated") and "\n" not in rest.strip()):
        return "the file is cut off, or a bracket or quote is not closed"
    if re.search(r"\d,\Z", before[-2:]) and rest[0].isdigit():
        return "write decimals with a point, not a comma"
    if rest[0] in "'“”‘’„":
        return 'text and keys need straight double quotes (")'
    found = rest.split("\n", 1)[0].strip()[:30]
    wanted = {
        "Expecting value": 'a value (a number, "text", true, false, null, […] or {…})',
        "Expecting ',' delimiter": "a comma or a closing bracket",
        "Expecting ':' delimiter": "a colon",
        "Expecting property name enclosed in double quotes": "a key in double quotes",
        "Extra data": "the end of the file",
    }.get(error.msg)
    return f"this is not JSON: expected {wanted}, but found {found!r}" if wanted else f"this is not JSON: {error.msg}"
