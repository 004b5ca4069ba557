"""Where compiled kernels and convex parts are kept between runs."""

import atexit
import functools
import os
import shutil
import tempfile
from pathlib import Path

import platformdirs


@functools.cache
def cache_folder() -> Path:
    """$BALLAST_CACHE or the user's cache folder; if that cannot be written, one that lasts as long as this process."""
    folder = Path(os.environ.get("BALLAST_CACHE") or platformdirs.user_cache_dir("ballast", appauthor=False))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        folder = Path(tempfile.mkdtemp(prefix="ballast-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder.absolute()
