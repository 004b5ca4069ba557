"""Finds which of Ballast's joints a glTF's limits and drives amount to."""

import math
from collections.abc import Callable, Iterator
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats
from physics.geometry.mesh_formats import Json
from physics.geometry.rotations import conjugate, matrix_of, product
from scenes.gltf.physics_file import NodeTransform, tidy

LINEAR, ANGULAR = "linear", "angular"
_FREE: Final = (-math.inf, math.inf)
_TIGHT: Final = 1e-6
_ASKEW: Final = 2e-3  # m and rad. Frames that are further apart than this do not start joined.
_FAR: Final = 1e9

Span = tuple[float, float]
# The mass or the moment of inertia that a drive moves, from its kind and its direction in the world.
Inertia = Callable[[str, Floats], float]


class JointReader:
    """Reads one glTF joint. Its own node is on body b, and the connected node is on body a."""

    def __init__(
        self, description: Json, on_b: NodeTransform, on_a: NodeTransform, inertia: Inertia, note: Callable[[str], None]
    ) -> None:
        self._on_a, self._on_b, self._inertia, self._note = on_a, on_b, inertia, note
        self._axes = matrix_of(on_b.turn).T
        self._offset = self._axes @ (on_a.position - on_b.position)
        self._turn = product(conjugate(on_b.turn), on_a.turn)
        self._drives: list[Json] = list(description.get("drives", []))
        self._spans = {LINEAR: [_FREE] * 3, ANGULAR: [_FREE] * 3}
        self._lengths: list[Json] = []  # Limits of the distance between the frames.
        self._cone: int | None = None
        for limit in description.get("limits", []):
            self._take(limit)

    def _take(self, limit: Json) -> None:
        """Narrow the span of each axis that a limit names."""
        kind = LINEAR if "linearAxes" in limit else ANGULAR
        axes, low, high = limit[f"{kind}Axes"], limit.get("min", -math.inf), limit.get("max", math.inf)
        if (low, high) == _FREE:
            return
        if kind == LINEAR and len(axes) == 3 and (high > _TIGHT or "stiffness" in limit):
            self._lengths.append(limit)
            return
        if "stiffness" in limit:
            self._note("a soft limit becomes a hard one")
        if len(axes) > 1:
            low = -high
            self._cone = 3 - sum(axes) if kind == ANGULAR and len(axes) == 2 else self._cone
        for axis in axes:
            was = self._spans[kind][axis]
            self._spans[kind][axis] = max(was[0], low), min(was[1], high)

    def _loose(self, kind: str) -> list[int]:
        """Return the linear or angular axes that are not locked."""
        return [axis for axis, (low, high) in enumerate(self._spans[kind]) if high - low > _TIGHT]

    def keys(self, hint: str | None) -> Json:
        """Return the keys of the nearest joint that Ballast has.

        `hint` is the type that it had, if Ballast wrote it.
        """
        slides, turns = self._loose(LINEAR), self._loose(ANGULAR)
        if hint == "wheel" and not slides:
            slides = [1]
        if (hint == "ball" and turns != [0, 1, 2]) or hint == "hinge":
            turns = [0, 1, 2] if hint == "ball" else [0]
        if self._lengths or len(slides) > 1 or (slides and len(turns) > 1):
            keys = self._distance(slides)
        else:
            keys = self._ball(turns) if len(turns) > 1 else self._axial(slides, turns)
            misses = [self._offset[axis] - self._spans[LINEAR][axis][0] for axis in range(3) if axis not in slides]
            if math.hypot(*misses) > _ASKEW or (len(turns) < 2 and self._tilt(turns) > _ASKEW):
                self._note("its frames start apart, and it holds the bodies as they stand")
        if any(drive.get("stiffness") or drive.get("damping") for drive in self._drives):
            self._note("a drive that this kind of joint cannot have is left out")
        return {"anchor": tidy(self._on_a.position), **keys}

    def _tilt(self, turns: list[int]) -> float:
        """Return how far the frames start from their locked angles, in radians."""
        locked = [axis for axis in range(3) if axis not in turns]
        return math.hypot(*(self._angle(axis) - self._spans[ANGULAR][axis][0] for axis in locked))

    def _angle(self, axis: int) -> float:
        return math.remainder(2 * math.atan2(self._turn[axis], self._turn[3]), math.tau)

    def _limits(self, kind: str, axis: int) -> list[float] | None:
        span = self._spans[kind][axis]
        return None if span == _FREE else tidy(np.clip(np.degrees(span) if kind == ANGULAR else span, -_FAR, _FAR))

    def _coordinate(self, kind: str, axis: int) -> Json:
        """Return the keys of a hinge or a slider along one axis."""
        start = math.degrees(self._angle(axis)) if kind == ANGULAR else self._offset[axis]
        keys = {"axis": tidy(self._axes[axis]), "start": round(start, 9), "limits": self._limits(kind, axis)}
        for drive in self._taken_drives(kind, axis):
            weight = self._inertia(kind, self._axes[axis]) if drive.get("mode") == "acceleration" else 1.0
            stiffness, damping = (weight * drive.get(key, 0.0) for key in ("stiffness", "damping"))
            speed, most = drive.get("velocityTarget", 0.0), drive.get("maxForce", math.inf)
            if speed or (not stiffness and most < math.inf):
                # At a standstill, such a drive gives damping × speed.
                force = min(damping * abs(speed) if speed else most, most) if damping else 0.0
                keys |= {"motor_speed": speed, "motor_force": force}
                if force < most:
                    self._note("a drive that eases off near its speed becomes a motor of even force")
                damping = 0.0
            if stiffness or damping:
                target = drive.get("positionTarget", 0.0)
                target = math.degrees(target) if kind == ANGULAR else target
                keys |= {"spring_stiffness": stiffness, "spring_damping": damping, "spring_target": target}
                if most < math.inf:
                    self._note("the limit on a spring's force is left out")
        return keys

    def _taken_drives(self, kind: str, axis: int) -> Iterator[Json]:
        """Yield the drives of one axis, and remove them from those that are left over."""
        for drive in [drive for drive in self._drives if (drive["type"], drive["axis"]) == (kind, axis)]:
            self._drives.remove(drive)
            yield drive

    def _axial(self, slides: list[int], turns: list[int]) -> Json:
        """Return a fixed, hinge, prismatic, cylindrical or wheel joint, for at most one free axis of each kind."""
        if not slides or not turns:
            kind = "prismatic" if slides else "hinge" if turns else "fixed"
            return {"type": kind} | (
                {} if kind == "fixed" else self._coordinate(LINEAR if slides else ANGULAR, *slides, *turns)
            )
        along, about = self._coordinate(LINEAR, slides[0]), self._coordinate(ANGULAR, turns[0])
        motor = about.get("motor_speed", 0.0), about.get("motor_force", 0.0)
        if about.get("spring_stiffness") or (slides != turns and (about["limits"] or along.get("motor_force"))):
            self._note("a drive or a limit that this kind of joint cannot have is left out")
        damping = about.get("spring_damping", 0.0)
        along |= {"damping": damping, "spring_damping": max(along.get("spring_damping", 0.0) - damping, 0.0)}
        if slides == turns:
            twist = {"twist_start": about["start"], "twist_limits": about["limits"]}
            return along | twist | {"type": "cylindrical", "twist_speed": motor[0], "twist_force": motor[1]}
        if not along["limits"] and not along.get("spring_stiffness") and not along["spring_damping"]:
            along["limits"] = [-_FAR, _FAR]  # With neither limits nor a spring, a wheel's suspension is rigid.
        wheel = {"type": "wheel", "suspension_axis": along["axis"], "motor_speed": motor[0], "motor_force": motor[1]}
        return along | wheel | self._own_axes(turns[0])

    def _own_axes(self, axis: int) -> Json:
        on_a, on_b = tidy(matrix_of(self._on_a.turn)[:, axis]), tidy(self._axes[axis])
        return {"axis": on_a} | ({"axis_b": on_b} if math.dist(on_a, on_b) > _TIGHT else {})

    def _ball(self, turns: list[int]) -> Json:
        reaches = [min(max(map(abs, span)), math.pi) for span in self._spans[ANGULAR]]
        # It twists about the axis that is the odd one out.
        axis = min(range(3), key=lambda axis: (axis != self._cone, abs(reaches[axis - 1] - reaches[axis - 2])))
        swing = max(reaches[axis - 1], reaches[axis - 2])
        if self._cone != axis and any(self._spans[ANGULAR][axis - other] != _FREE for other in (1, 2)):
            self._note("limits on its swing about each axis become one cone")
        dampers = [drive for drive in self._drives if drive["type"] == ANGULAR and not drive.get("velocityTarget")]
        dampers = [drive for drive in dampers if not drive.get("stiffness") and drive.get("mode") == "force"]
        self._drives = [drive for drive in self._drives if drive not in dampers]
        return self._own_axes(axis) | {
            "type": "ball",
            "start": round(math.degrees(self._angle(axis)), 9),
            "swing_limit": round(math.degrees(swing), 9) if swing < math.pi else None,
            "twist_limits": self._limits(ANGULAR, axis),
            "damping": max((drive.get("damping", 0.0) for drive in dampers), default=0.0),
        }

    def _distance(self, slides: list[int]) -> Json:
        keys: Json = {"type": "distance", "anchor_b": tidy(self._on_b.position)}
        if not self._lengths:
            reach = max(max(map(abs, self._spans[LINEAR][axis])) for axis in slides)
            if math.isinf(reach):
                # A joint also keeps its bodies from colliding, and they may well overlap.
                self._note("Ballast has no joint that leaves just these motions free, so it holds nothing")
                return keys | {"limits": [0.0, _FAR], "visible": False}
            self._note("limits along several axes become one limit on its length")
            keys["limits"] = [0.0, reach]
        if any(span != _FREE for span in self._spans[ANGULAR] + self._spans[LINEAR] * bool(self._lengths)):
            self._note("a distance joint limits only its length, so its other limits are left out")
        for limit in self._lengths:
            low, high = max(limit.get("min", 0.0), 0.0), min(limit.get("max", _FAR), _FAR)
            if "stiffness" in limit and high - low <= _TIGHT:
                spring = {"spring_stiffness": limit["stiffness"], "spring_damping": limit.get("damping", 0.0)}
                keys |= spring | {"spring_target": low}
                continue
            if "stiffness" in limit:
                self._note("a soft limit becomes a hard one")
            if not (
                high - low <= _TIGHT and abs(math.hypot(*self._offset) - low) <= _TIGHT and len(self._lengths) == 1
            ):
                keys["limits"] = [low, high]
        return keys
