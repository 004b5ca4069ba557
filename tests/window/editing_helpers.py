"""An editor with no window, and a hand on its pointer."""

import time

import numpy as np

import scenes
from app.window.common.geometry import Ray
from app.window.controller.editor import Editor
from app.window.controller.gesture import Gesture, ViewportPoint
from app.window.document.session import Session
from render.camera import project

FLOOR = {"type": "dummy", "name": "floor", "shapes": [{"type": "plane"}]}
BALL = {"type": "rigid", "name": "ball", "position": [0, 0.5, 0], "shapes": [{"type": "sphere"}]}
TANK = {"type": "water", "name": "tank", "position": [0, 2.1, 0], "size": [4, 2, 4], "tank": True}


def editor_of(*bodies, **more):
    camera = {"position": [0, 3, 10], "target": [0, 1, 0]}
    return Editor(Session(scenes.from_dict({"bodies": list(bodies), "camera": camera, **more})), (64, 36), 10)


def step(editor, count):
    for _ in range(count):
        editor.step()


def settle(documents):
    while documents.editor.jobs.waiting and not documents.held_back:
        documents.update()
        time.sleep(0.005)


def told(editor):
    return " | ".join(notice.text for notice in editor.notices.shown)


def ray(origin, toward):
    direction = np.subtract(toward, origin, dtype=float)
    return Ray(np.array(origin, float), direction / np.linalg.norm(direction))


def spot(editor, point):
    return ViewportPoint(*project(editor.camera, point, 800, 600)[:2], 800, 600)


def click(editor, point):
    Gesture(editor, spot(editor, point), "left", shift=False).finish()


def drag(editor, start, end, steps=0):
    """With steps, the scene plays on before the pointer lets go."""
    gesture = Gesture(editor, spot(editor, start), "left", shift=False)
    gesture.move(spot(editor, end), 0.0)
    for _ in range(steps):
        editor.session.playhead.step(1)
    gesture.move(spot(editor, end), 1.0)
    gesture.finish()


def bytes_of(sim):
    """All that the next step depends on."""
    tables = {name: b"".join(pages) for name, pages in sim.snapshot()._tables.lasting.items()}
    # These say where rows lie in scratch and in shared geometry, which a rewind does not take back.
    for table, span in (("softs", "collider_candidates"), ("bodies", "panels")):
        rows = np.frombuffer(bytearray(tables[table]), sim._store[table].dtype)
        rows[span] = (0, 0)
        tables[table] = rows.view(np.uint8).tobytes()
    return sim.steps, sim.settings, dict(sim.nodes), tables


def wait_for_lab(editor):
    editor.update(0.0)
    while editor.lab.busy:
        time.sleep(0.002)
        editor.update(0.0)
