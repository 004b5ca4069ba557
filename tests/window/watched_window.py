"""Runs `ballast` with its arguments, and after each frame writes what a test needs to know to $WINDOW_REPORT.

ImGui's functions are wrapped to note where each widget is, under its ids and label. What a user does against the clock
is taken off it, so that a test goes the same way however slow the computer is.
"""

import contextlib
import json
import os
import sys
from pathlib import Path

import msgspec
import numpy as np
from imgui_bundle import imgui

from app import cli
from app.window.shell.host import Host
from app.window.ui import widgets
from physics.model.joints import GearJoint
from physics.water.view import WaterView

REPORT = Path(os.environ["WINDOW_REPORT"])
UNWATCHED_SECONDS = 0.25  # The scene plays on for no longer than this after the test last looked.
WIDGETS = (
    "button",
    "invisible_button",
    "input_text",
    "input_text_with_hint",
    "menu_item_simple",
    "selectable",
    "tree_node_ex",
    "begin_combo",
    "begin_menu",
)
rectangles, texts, ids, counts = {}, [], [], {"frames": 0, "pictures": 0}


def wrap(owner, name, after):
    original = getattr(owner, name)

    def wrapped(*arguments, **keywords):
        result = original(*arguments, **keywords)
        after(*arguments)
        return result

    setattr(owner, name, wrapped)


def note_widget(label, *_):
    if imgui.is_item_visible():
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        rectangles["/".join([*ids, label.rpartition("#")[2]])] = [low.x, low.y, high.x, high.y]


def stop_the_clock():
    from app.window.common.notices import NoticeQueue
    from app.window.controller.editor import Editor
    from app.window.controller.gesture import Gesture

    update, move, allowed = Editor.update, Gesture.move, 0.0

    def update_while_watched(stage, elapsed):
        nonlocal allowed
        with contextlib.suppress(FileNotFoundError):
            REPORT.with_suffix(".seen").unlink()
            allowed = UNWATCHED_SECONDS
        elapsed = min(elapsed, allowed)
        allowed -= elapsed
        update(stage, elapsed)

    Editor.update = update_while_watched
    Gesture.move = lambda gesture, spot, _: move(gesture, spot, counts["frames"] / 30)
    NoticeQueue.age = lambda *_: None
    imgui.get_io().key_repeat_delay, imgui.get_io().mouse_double_click_time = 1e6, 0


def editor_state(bench):
    from app.window.controller.gesture import gizmo_of
    from physics.systems import live_keys
    from render.camera import project

    editor, session = bench.editor, bench.editor.session
    sim, nodes, lab, gizmo = session.sim, {}, editor.lab, gizmo_of(editor)

    def pixel_of(point):
        return (project(editor.view, point, *bench.viewport.size)[:2] + bench.viewport.corner).tolist()

    for name, node in [*sim.nodes.items(), *sim.parts.items()][:40]:
        if isinstance(node, GearJoint):
            nodes[name] = {"spec": repr(node)}
            continue
        position = sim.get(name, next((key for key in ("anchor", "nozzle") if key in live_keys(node)), "position"))
        nodes[name] = {"position": position.tolist(), "pixel": pixel_of(position), "spec": repr(node)}
        if hasattr(node, "inertia"):
            nodes[name] |= {key: float(sim.get(name, key)) for key in ("density", "mass", "drag", "submerged", "speed")}
        for key in ("velocity", "rotation", "broken", "tension", "center_of_mass", "volume"):
            if key in live_keys(node):
                nodes[name][key] = np.asarray(sim.get(name, key)).tolist()
        if "particles" in live_keys(node) and hasattr(node, "viscosity"):
            places = sim.get(name, "particles")
            nodes[name]["particles"] = places[:: len(places) // 100 + 1].tolist()
        if hasattr(node, "points"):
            nodes[name]["points"] = node.points
    return {
        "nodes": nodes,
        "count": len(sim.nodes),
        "time": sim.time,
        "steps": sim.steps,
        "playing": session.playhead.playing,
        "selected": editor.selected,
        "title": session.title,
        "gravity": sim.settings.gravity,
        "air": [sim.settings.air_density, sim.settings.air_viscosity],
        "camera": [editor.view.position, editor.view.target, editor.view.fov],
        "joining": editor.joining and editor.joining.hint(sim),
        "active_point": editor.active_point,
        "held": editor.hold and editor.hold.name,
        "recording": editor.recorder.take is not None,
        "recorded": editor.recorder.seconds,
        "jobs": len(editor.jobs.waiting),
        "switches": vars(editor.switches),
        "notices": [[notice.tone, notice.text] for notice in editor.notices.shown],
        "viewport": [*bench.viewport.corner, *bench.viewport.size],
        "ripples": sum(
            surface.ripples is not None for surface in session.playhead.current.view(WaterView).surfaces.values()
        ),
        "speed": session.playhead.speed,
        "scale": imgui.get_style().font_scale_dpi,
        "pace": session.playhead.clock.pace,
        "selection": editor.selection,
        "tool": editor.tool,
        "undo": [moment.label for moment in session.playhead.history.done],
        "end_time": session.playhead.timeline.course.end_time,
        "events": [event.time for event in session.opening.events],
        "cut": msgspec.to_builtins({key: getattr(session.opening, key) for key in ("clip", "slow_motion", "titles")}),
        "previewing": editor.previewing,
        "keys": bench.driver.legend,
        "keys_down": list(sim.keys_down),
        "chased": editor.viewfinder.chased,
        "plots": {series.title: len(lab.past_of(series)) for series in lab.plots},
        "trails": [len(lab.past_of(track)) for track in lab.tracked],
        "future": None if lab.busy or not lab.tracked else lab.future_of(lab.tracked[-1])[-1:, :4].tolist(),
        "touch": None if lab.busy or not lab.future else lab.future.first_touch,
        "ghosts": len(lab.ghosts),
        "ruler": editor.ruler and (ends := editor.ruler.ends(sim)) is not None and ends.tolist(),
        "handles": {handle.axis: [pixel_of(point) for point in handle.line] for handle in gizmo.handles}
        if gizmo
        else {},
        "frame_rate": bench._host.frame_rate,
    }


def report(host, *_):
    counts["frames"] += 1
    pointer = imgui.get_mouse_pos()
    state = counts | {
        "window": host._window,
        "widgets": rectangles,
        "texts": texts,
        "pointer": [pointer.x, pointer.y],
        "down": [imgui.is_mouse_down(button) for button in range(3)],
        "queued": len(imgui.get_current_context().input_events_queue),
        "typing": imgui.get_io().want_text_input,
        "ready": hasattr(host.content, "editor"),
    }
    if state["ready"]:
        if not counts.get("watching"):
            counts["watching"] = True
            stop_the_clock()
            wrap(
                sys.modules["render.renderer"].Renderer,
                "draw",
                lambda *_: counts.update(pictures=counts["pictures"] + 1),
            )
        state |= editor_state(host.content)
    REPORT.with_suffix(".new").write_text(json.dumps(state))
    REPORT.with_suffix(".new").replace(REPORT)
    rectangles.clear()
    texts.clear()


if __name__ == "__main__":
    for widget in WIDGETS:
        wrap(imgui, widget, note_widget)
    wrap(widgets, "text", lambda words, *_: texts.append(words))
    wrap(widgets, "put_text", lambda x, y, words, *_: texts.append(words))
    wrap(imgui, "push_id", ids.append)
    wrap(imgui, "pop_id", ids.pop)
    wrap(Host, "_draw_frame", report)
    sys.exit(cli.main())
