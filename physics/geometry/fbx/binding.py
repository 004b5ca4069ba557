"""Makes up for the faults of ufbx's Python binding, which frees objects that are still in use."""

import ctypes
import gc
from typing import Any

import numpy as np
import ufbx
from numpy.typing import NDArray


def load_scene(data: bytes) -> Any:
    """Load an FBX, with its skins posed. It is never freed, so only a child process should do this."""
    gc.disable()  # The binding's objects crash the collector.
    scene = ufbx.load_memory(
        data,
        file_format=ufbx.FileFormat.FBX,
        evaluate_skinning=True,
        clean_skin_weights=True,
        use_blender_pbr_material=True,
        # glTF has one way for a child to inherit scale, and FBX three.
        inherit_mode_handling=ufbx.InheritModeHandling.COMPENSATE,
    )
    # It hands out an element without counting the reference.
    for item in (scene, *scene.elements):
        _pin(item)
    return scene


def array_of(items: Any, dtype: type) -> NDArray[Any]:
    """Copy one of ufbx's lists."""
    _pin(items)  # It lends its buffer without counting the reference either.
    return np.array(items, dtype)


def _pin(item: object) -> None:
    """Give an object so many references that it is never freed."""
    count = ctypes.c_int32.from_address(id(item))
    count.value = max(count.value, 1 << 30)
