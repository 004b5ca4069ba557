"""One open scene, and the rules by which an edit reaches both its simulation and the scene that Reset returns to."""

import copy
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Final

import numpy as np
from msgspec.structs import replace

from app.video.revisions import Revision
from app.window.common.nodes import is_soft, is_tied, keys_tying, mount_keys, owner_of, pose_of, spec_of
from app.window.common.wording import label_of_path
from app.window.document.contents import Carrier
from app.window.document.cutting import keyframes_of
from app.window.document.event_words import action_words
from app.window.document.explanation import Explanation, is_opening_show
from app.window.document.initial_scene import InitialScene, names_given, names_in, naming_events
from app.window.document.joint_graph import JointGraph
from app.window.document.move_jointed import move_jointed_bodies
from app.window.document.playhead import Playhead
from app.window.document.scene_index import nodes_by_name
from app.window.document.strays import Strays
from app.window.document.timeline import EditKind
from app.window.types.table import editor_type_of, is_dynamic
from physics.errors import SceneError
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.model.bodies import MOTION_KEYS, RESERVED_NAMES
from physics.model.checking import checked
from physics.model.cut_times import with_cut_of
from physics.model.events import Event
from physics.model.fields import MountedField
from physics.model.joints import GearJoint
from physics.model.key_paths import split_path
from physics.model.keys import Effect, Spec, Vector, effect_of
from physics.model.names import possible_events
from physics.model.nodes import Joint, Node, ends_of
from physics.model.scene import Scene, free_names
from physics.model.settings import Camera
from physics.model.soft import PinJoint
from physics.rehearsal import rehearse
from physics.simulation import Simulation

LARGE_SCENE: Final = 2000  # Nodes and bones.


def preload_files(*nodes: Spec) -> None:
    """Do the slow work for some nodes ahead, on any thread. The engine and the renderer then find it in the caches."""
    for node in nodes:
        editor_type_of(node).preload(node)


class Session:
    """An open scene: its file, its playhead, and the edits that go to both the simulation and the opening scene.

    Building one is slow, and may be done on any thread. A refused edit raises SceneError and changes nothing.
    """

    def __init__(self, scene: Scene, source: Path | None = None) -> None:
        preload_files(*scene.nodes, *(event.add for event in scene.events if event.add is not None))
        self.playhead = Playhead(scene)
        self.saved: Scene | None = scene
        self.source = source
        self._carrier = Carrier()
        self._start: tuple[object, InitialScene] | None = None
        self._explanation: tuple[Scene, object, Explanation] | None = None

    @property
    def sim(self) -> Simulation:
        """The running simulation. Reset and undo may put another in its place, so do not keep it."""
        return self.playhead.sim

    @property
    def opening(self) -> Scene:
        """The scene that Reset returns to and Save writes."""
        return self.playhead.opening

    def changing(self, label: str) -> AbstractContextManager[None]:
        """Make the edits within a `with` block one step of undo, which a SceneError takes back."""
        return self.playhead.changing(label)

    def act(self, edit: Event, kind: EditKind = "motion") -> None:
        """Edit the simulation and leave the opening scene alone, as a grab does."""
        self.playhead.act_all([(edit, kind)])

    def with_playhead(self, playhead: Playhead) -> "Session":
        """Return a copy of this session whose edits go to another playhead."""
        other = copy.copy(self)
        other.playhead = playhead
        return other

    @property
    def unsaved(self) -> bool:
        return self.opening is not self.saved

    @property
    def is_large(self) -> bool:
        return len(self.sim.nodes) + len(self.sim.parts) > LARGE_SCENE

    @property
    def title(self) -> str:
        return self.source.name if self.source else self.opening.title or "Untitled"

    @property
    def start(self) -> InitialScene:
        """The opening state, by the names that things have now."""
        moment = id(self.opening), self.sim, self.sim.revision
        if self._start is None or self._start[0] != moment:
            self._start = moment, InitialScene(self.opening, self.sim)
        return self._start[1]

    @property
    def explanation(self) -> Explanation:
        """The opening scene's marks, charts and tutorial mode."""
        known, nodes = self._explanation, self.playhead.current.nodes
        if known is None or known[0] is not self.opening or known[1] is not nodes:
            made = Explanation.of(self.opening, self.playhead.timeline.course.scene, self.sim)
            known = self._explanation = self.opening, nodes, made
        return known[2]

    def has(self, name: str) -> bool:
        """Return whether there is such a node or bone now."""
        return name in self.sim.nodes or name in self.sim.parts

    def spec_of(self, name: str) -> Spec:
        """Return the spec of a node, of a bone or of "world"."""
        return self.sim.settings if name == "world" else spec_of(self.sim, name)

    def taken_names(self) -> set[str]:
        """Return every name in use, with those of nodes that the scene's events have removed or have yet to add."""
        names = names_in(self.opening)
        names.update(self.sim.nodes, self.sim.parts)
        return names

    def is_taken(self, name: str) -> bool:
        """Return whether a name is among `taken_names`, without listing them."""
        return self.has(name) or name in nodes_by_name(self.opening) or name in names_given(self.opening)

    def free_name(self, stem: str) -> str:
        """Return the first of a stem's numbered names that is not taken."""
        given, starting = names_given(self.opening), nodes_by_name(self.opening)
        return next(name for name in free_names(stem, starting) if not (self.has(name) or name in given))

    def keep_state(self) -> None:
        """Make the present moment the start."""
        scene = replace(self.sim.to_scene(), camera=self.camera) if self.has_new_keyframes else self.sim.to_scene()
        scene = replace(self.explanation.put_on_scene(scene), look=self.opening.look)
        self.playhead.start_from(with_cut_of(scene, self.opening, self.sim.time), "Keep this state")

    @property
    def has_new_keyframes(self) -> bool:
        """True if the camera's keyframes were edited after the simulation was built, which therefore lacks them."""
        return keyframes_of(self.opening) != keyframes_of(self.playhead.timeline.course.scene)

    @property
    def camera(self) -> Camera | None:
        """The scene's camera as it is now."""
        if self.has_new_keyframes:
            return replace(self.sim.camera or Camera(), keyframes=keyframes_of(self.opening))
        return self.sim.camera

    def recut(self, scene: Scene, label: str) -> None:
        """Take the opening scene with another cut. It is a step of undo, and no change to the simulation."""
        if scene is self.opening or scene == self.opening:
            return
        checked(Scene(clip=scene.clip, slow_motion=scene.slow_motion, titles=scene.titles), Scene)
        if scene.camera is not self.opening.camera:
            checked(scene.camera, Camera, "camera")
        self.playhead.present(
            label, clip=scene.clip, slow_motion=scene.slow_motion, titles=scene.titles, camera=scene.camera
        )

    def set(self, name: str, keys: tuple[str, ...], value: object) -> None:
        """Set a key of a node, of a bone, of "world" or of "camera"."""
        self.set_each(keys, {name: value})

    def set_each(self, keys: tuple[str, ...], values: Mapping[str, object]) -> None:
        """Set one key of several nodes, each to a value of its own. The key's declaration says what else that takes."""
        if keys == ("show",) and all(is_opening_show(self.opening, self.start, self.sim, name) for name in values):
            scene = self.start.with_each(keys, values)
            self.playhead.present(label_of_setting(keys, values), bodies=scene.bodies, events=scene.events)
            return
        with self.changing(label_of_setting(keys, values)):
            for name in values:
                self._check_path(name, keys, values[name])
            if any(Effect.POSE in effect_of(self.spec_of(name), keys[0]) for name in values if self.has(name)):
                starts = self._starts_of_machines(keys, values)
                with self._carrying(values):
                    self._set_poses({name: {keys: value} for name, value in values.items()})
                    self._start_as(starts)
                return
            plain, risky = {}, any(self._may_strand_events(name, keys, value) for name, value in values.items())
            for name, value in values.items():
                node = self.sim.nodes.get(name)
                if node and (isinstance(node, Joint) or ends_of(node)) and keys[0] in keys_tying(type(node)):
                    self._retie(name, keys, value)
                elif node and editor_type_of(node).has_bones and Effect.LAYOUT in effect_of(node, keys[0]):
                    self._rebuild(name, keys, value)
                elif node and is_soft(node) and Effect.LAYOUT in effect_of(node, keys[0]):
                    self._lay_out_anew(name, keys, value)
                else:
                    plain[name] = value
            self._set_plainly(keys, plain)
            if risky:
                self._check_events()

    def _may_strand_events(self, name: str, keys: tuple[str, ...], value: object) -> bool:
        """Return whether an edit takes away what an event may act on: a type, or an item such as a shape."""
        old = getattr(self.sim.nodes.get(name), keys[0], None) if len(keys) == 1 else None
        return keys == ("type",) or (isinstance(old, tuple) and isinstance(value, tuple) and len(value) < len(old))

    def _check_events(self) -> None:
        try:
            rehearse(self.opening)
        except SceneError as error:
            if not (found := re.match(r"events\.(\d+): ", str(error))):
                raise
            words = action_words(self.opening.events[int(found[1])], self.sim.nodes)
            raise SceneError(
                f'That would leave the event "{words}" unable to act. Delete it in Events first.'
            ) from None

    def place(
        self,
        poses: Mapping[str, Mapping[str, Vector]],
        lifts: Mapping[str, float] | None = None,
        starts: Mapping[str, Node] | None = None,
    ) -> None:
        """Set positions and rotations. The bodies then start there too, but for those that have a spec in `starts`.

        A figure that starts standing starts higher than that by its entry in `lifts`.
        """
        with self.changing(f"Move {describe_names(poses)}"), self._carrying(poses):
            own = {name: self._own_keys(name, pose) for name, pose in poses.items()}
            self._set_poses({name: {(key,): value for key, value in pose.items()} for name, pose in own.items()})
            for name, lift in (lifts or {}).items():
                if lift and not self._jointed_or_posed([name]):
                    height = round(poses[name]["position"][1] + lift, 5)
                    self.playhead.opening = self.start.with_each(("position", "y"), {name: height})
            self._start_as(starts or {})

    def _carrying(self, names: Collection[str]) -> AbstractContextManager[None]:
        return self._carrier.carrying(self.playhead, lambda: self.start, names)

    def _own_keys(self, name: str, pose: Mapping[str, Vector]) -> Mapping[str, Vector]:
        """Return the keys that give a node a pose in the world. A nozzle's are in its body's frame."""
        if not isinstance(node := self.sim.nodes.get(name), MountedField):
            return pose
        turn = matrix_of(quaternion_of(pose["rotation"])) if "rotation" in pose else pose_of(self.sim, name).turn
        keys = mount_keys(self.sim, node.on, np.array(pose["position"]), turn[:, 1])
        return keys if "rotation" in pose else {"position": keys["position"]}

    def _start_as(self, starts: Mapping[str, Node]) -> None:
        if starts:
            self.playhead.opening = self.start.with_specs(starts)

    def _starts_of_machines(self, keys: tuple[str, ...], values: Mapping[str, object]) -> dict[str, Node]:
        """Return how the machines that have strayed are to start, once a key of their bodies' poses is set."""
        starts: dict[str, Node] = {}
        if self.sim.steps and keys[0] in ("position", "rotation"):
            joined = JointGraph(self.sim)
            for name in filter(joined.joints_on, values):
                starts |= Strays(self.sim, self.start, joined, [name]).with_key(name, keys, values[name])
        return starts

    def set_events(self, events: tuple[Event, ...], label: str = "Change the events") -> None:
        """Give the scene other events, which hold from now on. Check new ones with `checked_event` first."""
        with self.changing(label):
            self.playhead.opening = replace(self.opening, events=events)
            self._revise()

    def checked_event(self, event: Event) -> Event:
        """Return an event in its checked form. Raise SceneError unless the opening scene could play it."""
        event, naming = checked(event, Event, "event"), naming_events(self.opening.events)
        others = tuple(other for other in naming if other.add and not (event.add and event.add.name == other.add.name))
        try:
            if event not in possible_events((*naming, event), self.opening.nodes):
                raise SceneError("An event cannot be about what Reset forgets, such as a shot or a piece.")
            rehearse(replace(self.opening, events=(*(naming if event.add is None else others), event)))
        except SceneError as error:
            raise SceneError(re.sub(r"\Aevents\.\d+: ", "", str(error))) from None
        return event

    def _revise(self) -> None:
        """Give the running scene the events of the opening one."""
        self.act(Revision(events=self.start.events_now()), "kept")

    def add(self, nodes: Sequence[Node], events: Sequence[Event] = ()) -> None:
        """Add nodes, the joints last, and events. What is on a body that Reset forgets, as a piece, goes with it."""
        with self.changing(f"Add {describe_names([node.name for node in nodes])}"):
            if bodies := [node for node in nodes if not (isinstance(node, Joint) or ends_of(node))]:
                changed = self.start.with_added(bodies)
                self.playhead.act_all([(Event(add=body), "kept") for body in bodies])
                self.playhead.opening = changed
            held = (node for node in nodes if isinstance(node, Joint) or ends_of(node))
            for node in sorted(held, key=lambda node: isinstance(node, GearJoint)):
                if not all(self._survives_reset(owner_of(self.sim, end)) for end in ends_of(node).values()):
                    self.act(Event(add=node))
                elif is_tied(node):
                    self._commit(Event(add=node), self.start.with_held(node), "tie")
                    self._tie(node.name)
                else:
                    self._commit(Event(add=node), self.start.with_held(node), "kept")
            if events := [event for event in events if self.start.has_all_of(event)]:
                self.set_events((*self.opening.events, *map(self.checked_event, events)))

    def remove(self, names: Collection[str], also: Collection[str] = ()) -> None:
        """Remove nodes, with their joints and the events about them. Undo's label does not count those in `also`."""
        with self.changing(f"Remove {describe_names(names)}"):
            start, names = self.start, [*names, *also]
            lasting = {name for name in names if start.has(name)}
            changed = start.without(lasting) if lasting else self.opening
            for name in names:
                if name in self.sim.nodes:  # A joint may have gone with its body.
                    self.act(Event(remove=name), "kept" if name in lasting else "motion")
            fewer_events, self.playhead.opening = len(changed.events) < len(self.opening.events), changed
            if fewer_events:
                self._revise()

    def _survives_reset(self, name: str) -> bool:
        """Return whether Reset keeps a body whole as it is. It forgets pieces and shots, and mends cuts and tears."""
        return self.start.has(name) and not (is_soft(self.sim.nodes.get(name)) and self.sim.get(name, "broken"))

    def _check_path(self, name: str, keys: tuple[str, ...], value: object) -> None:
        path = ".".join((name, *keys))
        if (meant := split_path(path, self.sim.nodes)[0]) != name:
            raise SceneError(f'{path}: this could also mean "{meant}"; rename that first')
        if name not in RESERVED_NAMES and not self.has(name):
            raise SceneError(f'{path}: nothing is named "{name}"')
        if keys == ("name",) and value != name and isinstance(value, str) and self.is_taken(value):
            raise SceneError(f'{path}: "{value}" is taken; choose another')

    def _set_plainly(self, keys: tuple[str, ...], values: Mapping[str, object]) -> None:
        """Set a key that has no side effect on joints. The motion of a dynamic body is not kept through a rewind."""
        start = self.start
        lasting = {name: value for name, value in values.items() if start.has(name)}
        changed = start.with_each(keys, lasting) if lasting else self.opening
        edits: list[tuple[Event, EditKind]] = []
        for name, value in values.items():
            is_motion = keys[0] in MOTION_KEYS and self.has(name) and is_dynamic(self.spec_of(name))
            edits.append((_setting(name, keys, value), "kept" if name in lasting and not is_motion else "motion"))
        self.playhead.act_all(edits)
        self.playhead.opening = changed

    def _set_poses(self, changes: Mapping[str, Mapping[tuple[str, ...], object]]) -> None:
        jointed = self._jointed_or_posed(changes)
        for keys in dict.fromkeys(keys for change in changes.values() for keys in change):
            loose = {name: change[keys] for name, change in changes.items() if keys in change and name not in jointed}
            self._set_plainly(keys, loose)
        if jointed:
            self._move_jointed({name: changes[name] for name in jointed})

    def _retie(self, joint: str, keys: tuple[str, ...], value: object) -> None:
        """Set a key that says where a joint is tied, and make the start agree."""
        if not self.start.has(joint):
            self.act(_setting(joint, keys, value))
            return
        is_end = keys[0] in keys_tying(type(self.sim.nodes[joint]), "body")
        if is_end and isinstance(value, str) and self.has(value) and not self.start.has(value):
            raise SceneError(f'{joint}.{keys[0]}: Reset forgets "{value}", so this cannot start on it')
        if not is_tied(self.sim.nodes[joint]):
            self._set_plainly(keys, {joint: value})
            return
        # A part of an anchor is a part of where it is now, which `_tie` carries over whole.
        changed = self.start.with_each(keys, {joint: value}) if len(keys) == 1 else self.opening
        self._commit(_setting(joint, keys, value), changed, "tie")
        self._tie(joint)

    def _tie(self, joint: str) -> None:
        """Make the opening scene hold a joint's bodies by the points that it holds now, and tell if one must move."""
        self.playhead.opening, moved = JointGraph(self.sim).with_tied(self.start, joint)
        if moved:
            names = " and ".join(f'"{body}"' for body in moved)
            self.playhead.tell(f"Reset now starts {names} as joined, so that the joint holds the same points.")

    def _rebuild(self, figure: str, keys: tuple[str, ...], value: object) -> None:
        """Set a key that gives a figure a new skeleton. It loses its pose, and the joints whose bones are gone."""
        joints = [
            name
            for name, node in self.sim.nodes.items()
            if figure in (owner_of(self.sim, end) for end in ends_of(node).values())
        ]
        self._commit(_setting(figure, keys, value), self.start.with_each(keys, {figure: value}), "kept")
        self.playhead.opening = self.start.with_values({figure: {"pose": {}}})
        for name in filter(self.start.has, joints):
            if name not in self.sim.nodes:
                self.playhead.opening = self.start.without([name])
            elif is_tied(self.sim.nodes[name]):
                self._tie(name)

    def _jointed_or_posed(self, names: Collection[str]) -> list[str]:
        """Return the nodes that a new position alone would part from their joints or pose, which are in the world."""
        joined, start = JointGraph(self.sim), self.start
        nodes = [name for name in names if name in self.sim.nodes]
        starts = {name: start.node(name) for name in nodes}
        posed = [
            name for name, node in starts.items() if editor_type_of(node).has_bones and getattr(node, "pose", None)
        ]
        return [name for name in nodes if joined.joints_on(name) or name in posed]

    def _move_jointed(self, changes: Mapping[str, Mapping[tuple[str, ...], object]]) -> None:
        joined = JointGraph(self.sim)
        strung = move_jointed_bodies(self.sim, joined, changes, lambda *setting: self.act(_setting(*setting), "tie"))
        self.playhead.opening = joined.with_present_poses(self.start, list(changes), strung)

    def _lay_out_anew(self, soft: str, keys: tuple[str, ...], value: object) -> None:
        """Set a key that gives a soft body other particles. It loses its pose, and its pins take the nearest."""
        if getattr(self.sim.nodes[soft], "pose", None):
            self.act(_setting(soft, ("pose",), None), "kept")
        pins = [pin.name for pin in self.sim.listing.of_type(PinJoint) if pin.a == soft]
        changes: dict[str, dict[str, None]] = {pin: {"particles": None} for pin in pins}
        self.playhead.opening = self.start.with_values(changes | {soft: {"pose": None}})
        self._set_plainly(keys, {soft: value})

    def _commit(self, edit: Event, changed: Scene, kind: EditKind) -> None:
        self.act(edit, kind)
        self.playhead.opening = changed


def describe_names(names: Collection[str]) -> str:
    """Return one name in quotes, or the number of several, for a label."""
    return f'"{next(iter(names))}"' if len(names) == 1 else f"{len(names):,} things"


def label_of_setting(keys: tuple[str, ...], names: Collection[str]) -> str:
    """Return what undo calls the setting of a key, in the words of its row."""
    label, owner = label_of_path(keys), "the world" if list(names) == ["world"] else describe_names(names)
    return f"Set {label[:1].lower()}{label[1:]} of {owner}"


def _setting(name: str, keys: tuple[str, ...], value: object) -> Event:
    return Event(set=".".join((name, *keys)), to=value)
