"""Pictures with a transparent background. They have premultiplied alpha until they are written."""

from collections.abc import Callable

import numpy as np

from app.video.format import Pixels


def draw_over(picture: Pixels, draw: Callable[[Pixels], None]) -> None:
    """Let a function that draws on RGB draw on a picture that may have alpha.

    It draws on the picture over black and over white, and what is left of their difference is the transparency.
    """
    if picture.shape[2] == 3:
        draw(picture)
        return
    black, alpha = picture[..., :3], picture[..., 3:]
    white = np.minimum(black, alpha) + (255 - alpha)
    before = black.copy(), white.copy()
    draw(black)
    draw(white)
    touched = ((black != before[0]) | (white != before[1])).any(axis=2)
    alpha[touched, 0] = 255 - (white[touched].astype("i2") - black[touched]).max(axis=1).clip(0, 255)


def straightened(picture: Pixels) -> Pixels:
    """Return a picture with straight alpha, as files hold it. A glow, which has none, is given what it needs."""
    if picture.shape[2] == 3:
        return picture
    alpha = picture.max(axis=2, keepdims=True)
    colors = (picture[..., :3].astype("u2") * 255 + alpha // 2) // np.maximum(alpha, 1)
    return np.concatenate([colors.astype("u1"), alpha], axis=2)
