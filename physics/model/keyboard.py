"""The keys of the keyboard that a scene can listen to."""

import string
from typing import Final

KEYBOARD: Final = (*string.ascii_uppercase, *string.digits, "Up", "Down", "Left", "Right", "Space", "Shift", "Enter")
_BY_LOWER_CASE: Final = {name.lower(): name for name in KEYBOARD}


def key_name(typed: str, place: str = "key") -> str:
    """Return a key's name as `KEYBOARD` spells it. Raise ValueError if there is no such key."""
    if (name := _BY_LOWER_CASE.get(typed.lower())) is None:
        raise ValueError(
            f'{place}: there is no key "{typed}"; give a letter from A to Z, a digit, '
            f"{', '.join(KEYBOARD[-7:-1])} or {KEYBOARD[-1]}"
        )
    return name
