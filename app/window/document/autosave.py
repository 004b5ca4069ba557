"""Keeps a copy of unsaved edits. A window locks its copy, so one without a lock was left by a crash."""

import contextlib
import json
import secrets
import time
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Final

import platformdirs
from filelock import BaseFileLock, FileLock
from msgspec.structs import replace

import scenes
from app.window.common.jobs import in_background
from app.window.document.session import Session
from physics.errors import SceneError
from physics.model.checking import plain_data
from physics.model.per_node import Listing, PerNode
from physics.model.scene import NODE_LISTS, Scene
from scenes.atomic_files import open_atomic

INTERVAL: Final = 5.0


@dataclass(frozen=True)
class Orphan:
    """An autosave that no window has locked, so one that a crash left."""

    path: Path
    lock: BaseFileLock
    title: str
    saved_at: float

    def session(self) -> Session:
        """Load it as a session with unsaved edits. Raise SceneError if it cannot be read."""
        try:
            kept = json.loads(self.path.read_bytes())
            source = kept["source"] and Path(kept["source"])
            session = Session(scenes.from_dict(kept["scene"]), source)
        except (OSError, ValueError, KeyError) as problem:
            raise SceneError(f"The unsaved work in {self.path} could not be recovered: {problem}") from None
        session.saved = None
        return session

    def discard(self) -> None:
        _remove(self.path, self.lock)


class Autosave:
    """Writes this window's copy of its unsaved edits, and finds copies that other windows left."""

    def __init__(self) -> None:
        self._folder = platformdirs.user_data_path("ballast", appauthor=False) / "autosave"
        self._path = self._folder / f"{secrets.token_hex(8)}.json"
        self._lock = _lock_of(self._path)
        self._kept: Scene | None = None
        self._writing: Future[None] | None = None
        self._due = 0.0
        self._texts = {key: PerNode(lambda node: json.dumps(plain_data(node))) for key in NODE_LISTS}

    def orphan(self) -> Orphan | None:
        """Return the newest orphan, locked so that no other window offers it too."""
        with contextlib.suppress(OSError):
            for path in sorted(self._folder.glob("*.json"), key=lambda path: -path.stat().st_mtime):
                with contextlib.suppress(OSError, ValueError, KeyError, TypeError):  # A lock's Timeout is an OSError.
                    title, lock = str(json.loads(path.read_bytes())["title"]), _lock_of(path)
                    lock.acquire()
                    return Orphan(path, lock, title, path.stat().st_mtime)
        return None

    def update(self, session: Session) -> None:
        """Write the copy if one is due, or remove it if nothing is unsaved. Raise OSError, once, for a failed write."""
        if self._writing:
            if not self._writing.done():
                return
            writing, self._writing = self._writing, None
            writing.result()
        if not session.unsaved:
            self.clear()
        elif session.opening is not self._kept and time.monotonic() >= self._due:
            self._kept, self._due = session.opening, time.monotonic() + INTERVAL
            head = {"title": session.title, "source": str(session.source) if session.source else None}
            self._writing = in_background(partial(self._write, head, session.opening))

    def adopt(self, orphan: Orphan) -> None:
        """Make an orphan's file this window's own, so that there is no moment without a copy."""
        self.clear()
        self._path, self._lock, self._kept = orphan.path, orphan.lock, Scene()

    def clear(self) -> None:
        """Remove this window's copy."""
        if self._writing:
            wait([self._writing])
        if self._kept is not None:
            self._kept, self._due = None, 0.0
            _remove(self._path, self._lock)

    def _write(self, head: dict[str, str | None], scene: Scene) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        if not self._lock.is_locked:
            self._lock.acquire()
        with open_atomic(self._path, expendable=True) as file:
            file.write(f'{json.dumps(head)[:-1]}, "scene": {self._text_of(scene)}}}'.encode())

    def _text_of(self, scene: Scene) -> str:
        """Return a scene's JSON. To encode all its nodes in one call would hold the GIL, and stall the window."""
        rest = plain_data(replace(scene, **dict.fromkeys(NODE_LISTS, ())))
        items = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in rest.items() if key not in NODE_LISTS]
        for key, texts in self._texts.items():
            items.append(f'"{key}": [{", ".join(texts.of(Listing(getattr(scene, key))).tolist())}]')
        return f"{{{', '.join(items)}}}"


def _lock_of(path: Path) -> BaseFileLock:
    return FileLock(path.with_suffix(".lock"), timeout=0, thread_local=False)


def _remove(path: Path, lock: BaseFileLock) -> None:
    with contextlib.suppress(OSError):
        path.unlink(missing_ok=True)
        lock.release()
        path.with_suffix(".lock").unlink(missing_ok=True)
