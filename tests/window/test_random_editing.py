"""Thousands of seeded edits, undos, rewinds and resets, by the paths that the window uses."""

import random

import numpy as np
import pytest
from editing_helpers import BALL, FLOOR, TANK, bytes_of, editor_of, settle, spot
from msgspec.structs import replace

import scenes
from app.window.analysis.series import center_of, keys_for
from app.window.common import values
from app.window.common.nodes import is_soft
from app.window.controller import adding, arranging, driving, edits, grouping, solid_types
from app.window.controller.documents import Documents
from app.window.controller.event_edits import EventEdits
from app.window.controller.gesture import Gesture, ViewportPoint, gizmo_of
from app.window.document import clips, new_events
from app.window.document.event_words import ACTION_WORDS
from app.window.inspector import rows
from app.window.inspector.multi_edit import MultiEdit, alike
from app.window.inspector.outliner import Outliner, group_at
from app.window.inspector.readouts import readings_of, state_of
from app.window.settings.tool_settings import TOOLS
from app.window.tools.arrays import ArrayPlan
from app.window.tools.machines import MACHINES
from app.window.tools.placement import NEW_SHAPES
from app.window.tools.stamps import STAMPS
from app.window.types.editor_type import PaletteEntry
from app.window.types.table import PALETTE_ENTRIES, PRESETS, RECIPES
from physics.model.bodies import Solid
from physics.model.nodes import Joint
from physics.simulation import Simulation

MOST_NODES = 30
# Their sliders reach values that only make steps slow.
COSTLY_KEYS = ("timestep", "substeps", "piece_count", "generations", "bend_stiffness", "stiffness", "resolution")
NAMES = ("ball", "a.b", "Ωμέγα", "мяч 2", "x/1", "world", "")
COARSE_CLOTH = PaletteEntry(
    replace(PALETTE_ENTRIES["cloth"].node, resolution=(4, 4)), PALETTE_ENTRIES["cloth"].half, ""
)
STOCKS = [*(PALETTE_ENTRIES | {"cloth": COARSE_CLOTH}).values(), STAMPS["dominoes"]]
STOCKS += [MACHINES[name] for name in ("rocket", "thruster", "thruster", "bomb", "balloon", "spring", "spawner")]


def workshop():
    rope = {"type": "rope", "name": "line", "position": [-3, 3, 0], "points": [[0, 0, 0], [1.5, 0, 0]], "segments": 8}
    return editor_of(
        FLOOR,
        TANK | {"position": [4, 1.1, 0], "size": [2, 1, 2]},
        BALL | {"position": [0, 2, 0]},
        {"type": "fracture", "name": "vase", "position": [1.5, 3, 0], "piece_count": 4},
        rope,
        joints=[{"type": "pin", "name": "nail", "a": "line", "anchor": [-3, 3, 0]}],
        events=[
            {"time": 0.1, "add": BALL | {"name": "late", "position": [-1, 4, 0]}},
            {"time": 0.3, "set": "late.drag", "to": 2, "over": 0.2},
        ],
    )


class Monkey:
    def __init__(self, editor, seed):
        self.editor, self.chance = editor, random.Random(seed)
        self.driver, self.events = driving.Driver(editor), EventEdits(editor)

    @property
    def sim(self):
        return self.editor.session.sim

    def spot(self):
        """Mostly on something."""
        bodies = [name for name, node in self.sim.nodes.items() if not isinstance(node, Joint)]
        if bodies and self.chance.random() < 0.8:
            at = spot(self.editor, center_of(self.sim, self.chance.choice(bodies)))
            if 0 < at.x < 800 and 0 < at.y < 600:
                return at
        return ViewportPoint(self.chance.uniform(0, 800), self.chance.uniform(150, 600), 800, 600)

    def select(self):
        names = [*self.sim.nodes, *(name for name, part in self.sim.parts.items() if isinstance(part, Solid))]
        self.editor.select(self.chance.sample(names, min(len(names), self.chance.choice((0, 1, 1, 1, 2, 4)))))

    def slide(self):
        editor, chance = self.editor, self.chance
        names, spec = alike(editor.session, editor.selection or ["world"]), editor.session.spec_of(editor.selected)
        multi_edit = MultiEdit(editor.session, names)
        keys = [key for group in rows.groups_of(editor.session, names[-1], spec).values() for key in group]
        if not (keys := [key for key in keys if multi_edit.has(key) and key.name not in COSTLY_KEYS]):
            return
        key, axis = chance.choice(keys), chance.randrange(3)
        shown = rows.shown_for(editor.session, names[-1], spec, (key.name,), key).value
        multi_edit.is_mixed((key.name,))
        editor.session.playhead.history.set_dragging(True)
        for _ in range(chance.randint(1, 3)):
            match values.control_for(key, shown):
                case "number" if key.slider:
                    value = values.Scale(*key.slider).value_at(chance.uniform(0, 0.8))
                    edits.set_all(editor, names, (key.name,), round(value) if values.is_whole(key) else value)
                case "vector":
                    edits.set_all(editor, names, (key.name, str(axis % len(shown))), chance.uniform(0.2, 3))
                case "switch":
                    edits.set_all(editor, names, (key.name,), not shown)
                case "choice":
                    edits.set_all(editor, names, (key.name,), chance.choice(values.options_of(key)))
                case _ if key.name == "name":
                    edits.set_all(editor, names, ("name",), chance.choice(NAMES))
                    break
                case _:
                    edits.set_all(editor, names, (key.name,), chance.choice((None, -1, "no")))
        editor.session.playhead.history.set_dragging(False)

    def preset(self):
        table = self.chance.choice(PRESETS)
        edits.apply_preset(
            self.editor, self.editor.selection or ["world"], table, self.chance.choice(list(table.choices))
        )

    def reshape(self):
        editor, name = self.editor, self.editor.selected
        if name in self.sim.nodes and isinstance(self.sim.nodes[name], Solid):
            self.chance.choice(
                (
                    lambda: self.chance.choice((solid_types.set_scenery, solid_types.set_breakable))(
                        editor, [name], self.chance.random() < 0.5
                    ),
                    lambda: edits.add_shape(editor, name, self.chance.choice(NEW_SHAPES)),
                    lambda: edits.set_key(editor, name, ("shapes",), self.sim.nodes[name].shapes[1:]),
                )
            )()

    def add(self):
        if len(self.sim.nodes) < MOST_NODES:
            entry = self.chance.choice(STOCKS)
            edits.add_from_palette(self.editor, entry, self.spot().ray(self.editor.view))

    def copy(self):
        if len(self.sim.nodes) < MOST_NODES:
            edits.duplicate(self.editor) if self.chance.random() < 0.5 else edits.paste(
                self.editor, edits.copy_selection(self.editor) or ""
            )

    def remove(self):
        edits.remove_selected(self.editor)

    def sweep(self):
        """Heaps of pieces and tangles of ropes would only make steps slow."""
        surplus = [name for name, node in self.sim.nodes.items() if is_soft(node)][:-2]
        if len(self.sim.nodes) > 1.5 * MOST_NODES:
            surplus += list(self.sim.nodes)[MOST_NODES - 10 :]
        if surplus:
            self.editor.select(list(dict.fromkeys(surplus)))
            self.remove()

    def join(self):
        editor, kind = self.editor, self.chance.choice([*RECIPES, None, None, None])
        editor.start_joining(kind) if kind else editor.start_rope()
        for _ in range(2):
            Gesture(editor, self.spot(), "left", shift=False).finish()
        editor.start_joining(None)

    def use_tool(self):
        editor, chance, start = self.editor, self.chance, self.spot()
        editor.use(chance.choice([*TOOLS, "grab", "grab"]))
        if (gizmo := gizmo_of(editor)) and gizmo.handles:
            start = spot(editor, chance.choice(gizmo.handles).line[1])
        gesture = Gesture(editor, start, "left", shift=chance.random() < 0.1, ctrl=chance.random() < 0.1)
        for move in range(0 if editor.tool in ("shoot", "explode", "break", "pin") else chance.randint(1, 3)):
            gesture.move(
                ViewportPoint(start.x + chance.uniform(-40, 40), start.y + chance.uniform(-40, 40), 800, 600), move
            )
            if editor.session.playhead.playing:  # Not by the clock, which gives a busy computer fewer steps.
                editor.session.playhead.step(1)
            editor.update(0.0)
        gesture.finish()

    def change_event(self):
        if found := clips.clips_of(self.editor.session.opening.events):
            clip = self.chance.choice(found)
            edits.move_clip(
                self.editor, clip, self.chance.random()
            ) if self.chance.random() < 0.8 else edits.remove_clip(self.editor, clip)

    def bind(self):
        name = self.editor.selected
        if paths := [
            path for path in new_events.settable_paths(self.editor.session, name) if path[0] not in COSTLY_KEYS
        ]:
            self.driver.ask_to_bind([name], self.chance.choice(paths), "")
            self.driver.press(self.chance.choice("WT"))

    def edit_event(self):
        events, chance, count = self.events, self.chance, len(self.editor.session.opening.events)
        index, trigger = chance.randrange(count or 1), chance.choice(("time", "when", "key"))
        edits = [
            lambda: events.set_trigger(index, trigger),
            lambda: events.set_action(index, chance.choice(list(ACTION_WORDS))),
            lambda: events.set(index, delay=0.1),
            lambda: events.set(index, every=0.5),
            lambda: events.duplicate(index),
            lambda: events.remove([index]),
        ]
        chance.choice([lambda: events.add(chance.choice(("when", "key"))), *edits * bool(count)])()

    def arrange(self):
        editor, axis = self.editor, self.chance.randrange(3)

        def array():
            arranging.start_array(editor)
            if isinstance(editor.draft, ArrayPlan):
                editor.draft.aim(self.chance.choice(("line", "circle", "path")), axis)
                editor.draft.count = 2
                arranging.make_array(editor)

        actions = [
            lambda: arranging.drop_to_surface(editor),
            lambda: arranging.align(editor, axis, self.chance.choice(("low", "middle", "even"))),
            lambda: grouping.make_group(editor),
            lambda: grouping.dissolve(editor),
            lambda: driving.make_drivable(editor),
        ]
        if len(self.sim.nodes) < MOST_NODES:
            actions += [array, lambda: arranging.mirror(editor, axis), lambda: adding.add_four_wheels(editor)]
        self.chance.choice(actions)()

    def keep(self):
        self.editor.keep_state()

    def play(self):
        self.editor.session.playhead.playing = self.chance.random() < 0.5
        for _ in range(self.chance.randint(1, 8)):
            self.chance.choice((self.driver.press, self.driver.lift))(self.chance.choice("WTEQ"))
            self.editor.update(0.0)
            self.editor.session.playhead.step(2)
        self.driver.let_go()
        self.editor.update(0.0)

    def rewind(self):
        self.editor.pause()  # That lets go of the keys.
        editor, course, now = self.editor, self.editor.session.playhead.timeline.course, bytes_of(self.sim)
        time = self.chance.random() * course.end_time
        if not course.fresh:
            editor.seek(time / 2)
            editor.session.playhead.seek(now[0])
            assert bytes_of(self.sim) == now
        editor.seek(time)

    def plot(self):
        editor = self.editor
        editor.lab.plots.clear()
        if editor.selection and (keys := keys_for(self.sim, editor.selected)):
            editor.lab.plot(editor.selection, self.chance.choice(keys))

    def look(self, outline):
        """What the panels ask in every frame."""
        editor, session = self.editor, self.editor.session
        assert all(
            name == "world" or group_at(name) or session.has(name)
            for name in (*outline.rows(self.sim), *editor.selection)
        )
        spec = session.spec_of(editor.selected)
        readings_of(self.sim, editor.selected, spec, wet=True), state_of(self.sim, editor.selected, spec)


@pytest.mark.parametrize("seed", range(3))
def test_undo_restores_the_scene_exactly(seed, tmp_path):
    editor = workshop()
    editor.switches.future = False
    monkey, session, outline = Monkey(editor, seed), editor.session, Outliner()
    first, camera = session.opening, editor.camera
    changes = [monkey.slide] * 8 + [monkey.use_tool] * 6 + [monkey.add, monkey.join, monkey.remove] * 2
    changes += [monkey.preset, monkey.reshape, monkey.copy, monkey.change_event, monkey.keep]
    changes += [monkey.arrange] * 3 + [monkey.bind, monkey.edit_event] * 2
    others = [monkey.select] * 8 + [monkey.play] * 6 + [monkey.rewind] * 3 + [editor.undo] * 3
    others += [editor.redo, editor.reset, monkey.plot]
    for _ in range(500):
        monkey.sweep()
        settle(Documents(editor))
        editor.camera = camera
        action = monkey.chance.choice(changes + others)
        if action in others:
            action()
        else:
            before, last = (session.opening, bytes_of(session.sim)), session.playhead.history.done[-1:]
            played = action == monkey.use_tool and session.playhead.playing
            action()
            settle(Documents(editor))
            after = session.opening, bytes_of(session.sim)
            if session.playhead.history.done[-1:] == last:
                assert after[0] is before[0], action
            elif not (played or (action == monkey.use_tool and session.playhead.playing)):
                editor.undo()
                settle(Documents(editor))  # That of a scene with hundreds of pieces is made in the background.
                assert (session.opening, bytes_of(session.sim)) == before and session.opening is before[0], action
                editor.redo()
                settle(Documents(editor))
                assert (session.opening, bytes_of(session.sim)) == after, action
                if monkey.chance.random() < 0.3:  # Once time has passed, undo takes another way.
                    session.playhead.step(1)
                    editor.undo()
                    settle(Documents(editor))
                    assert session.opening is before[0], action
                    session.playhead.step(1)
                    editor.redo()
                    settle(Documents(editor))
                    assert session.opening is after[0], action
            if after[0] is not before[0]:
                Simulation(session.opening)  # Reset has to work.
        monkey.look(outline)
    scenes.save(session.opening, tmp_path / "end.json")
    assert len(scenes.load(tmp_path / "end.json").nodes) == len(session.opening.nodes)
    assert np.isfinite(session.sim.moving()[1]).all()
    while session.playhead.history.done:
        editor.undo()
        settle(Documents(editor))
    assert session.opening is first and not session.unsaved
