"""`ballast run`: simulates with no window, and prints the end state or writes each step as CSV."""

import argparse
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Final

import numpy as np

from app.commands.csv_rows import BODY_HEADER, BodyRows, display_text, row_of, text_cell, value_cell
from app.commands.flags import declare_changes, declare_scene, declare_seconds, seconds_for
from app.commands.outputs import csv_target, output_to
from app.commands.scene_setup import compile_for, prepared_scene
from app.commands.terminal import print_table, progress
from app.experiments.watch import Watch, step_until
from physics.model.fields import GateField
from physics.model.joints import BaseJoint
from physics.model.scene import Scene

if TYPE_CHECKING:
    from physics.simulation import Simulation

# A run shorter than this (s) shows no progress bar.
_PATIENCE: Final = 0.5


def declare(parser: argparse.ArgumentParser) -> None:
    declare_scene(parser)
    declare_seconds(parser)
    parser.add_argument(
        "--csv", metavar="OUT", help="write a row for each moving body at each step; - is standard output"
    )
    parser.add_argument(
        "--watch",
        action="append",
        default=[],
        metavar="KEY",
        help="report this value, such as ball.speed, in place of the bodies; may be repeated",
    )
    declare_changes(parser)


def execute(options: argparse.Namespace) -> None:
    scene = prepared_scene(options.scene, options.drop, options.set)
    csv = csv_target(options.csv, [options.scene, *options.drop])
    run(scene, seconds_for(scene, options.seconds), csv, options.watch)


def run(scene: Scene, seconds: float, csv: str | None, watched: Sequence[str]) -> None:
    """Simulate a scene, and write each step to `csv`, or with none, print the end state."""
    with output_to(csv) as output:
        compile_for(scene)
        from physics.simulation import Simulation

        simulation = Simulation(scene)
        watch = Watch(scene, watched, simulation)
        bodies = BodyRows()
        if output:
            output.write((row_of(["time", *map(text_cell, watch.columns)]) if watched else BODY_HEADER).encode())
        for _ in _moments(simulation, seconds, show_progress=csv != "-"):
            if output:
                text = (
                    row_of([value_cell(value) for value in (simulation.time, *watch.values())])
                    if watched
                    else bodies.text(simulation.time, *simulation.moving())
                )
                output.write(text.encode(errors="replace"))
    if csv is None:
        print(f"After {simulation.time:.6g} s ({simulation.steps} steps):\n")
        if watched:
            print_table(
                [(column, display_text(value, 9)) for column, value in zip(watch.columns, watch.values(), strict=True)]
            )
        else:
            _print_bodies(simulation)
            _print_joints(simulation)
            _print_gates(simulation)


def _moments(simulation: "Simulation", seconds: float, show_progress: bool) -> Iterator[None]:
    """Step as `step_until` does, with a progress bar once it has taken a while."""
    shown_at = time.monotonic() + _PATIENCE
    with progress("Simulating", show_progress) as update:
        for _ in step_until(simulation, seconds):
            yield
            if time.monotonic() > shown_at:
                shown_at = time.monotonic() + 0.1
                update(round(1000 * simulation.time / (seconds or 1)), 1000)


def _print_bodies(simulation: "Simulation") -> None:
    names, states = simulation.moving()
    if not names:
        print("No body moves in this scene.")
        return
    parked = set(simulation.parked())
    numbers = np.column_stack([states[:, :3], states[:, 7:10]]).round(4) + 0.0
    rows = [
        [
            name,
            *(f"{number:.4f}" for number in row),
            "parked" if name in parked else "frozen" if _is_frozen(simulation, name) else "awake",
        ]
        for name, row in zip(names, numbers.tolist(), strict=True)
    ]
    print_table([["body", "x (m)", "y (m)", "z (m)", "vx (m/s)", "vy (m/s)", "vz (m/s)", "state"], *rows], right_from=1)


def _is_frozen(simulation: "Simulation", name: str) -> bool:
    """Return whether a body is frozen. One whose type has no such read-out never is."""
    from physics.systems import live_keys

    return "frozen" in live_keys(simulation.spec_of(name)) and simulation.get(name, "frozen")


def _print_joints(simulation: "Simulation") -> None:
    rows = []
    for name, joint in simulation.nodes.items():
        if isinstance(joint, BaseJoint):
            state = "broken" if simulation.get(name, "broken") else "holding" if joint.enabled else "off"
            force = float(np.linalg.norm(simulation.get(name, "force")))
            rows.append([name, joint.a, joint.b or "world", f"{force:.2f}" if state == "holding" else "-", state])
    if rows:
        print()
        print_table([["joint", "a", "b", "force (N)", "state"], *rows], right_from=3)


def _print_gates(simulation: "Simulation") -> None:
    rows = []
    for gate in (name for name, node in simulation.nodes.items() if isinstance(node, GateField)):
        entered, left = simulation.get(gate, "entered"), simulation.get(gate, "left")
        rows += [
            [gate, body, f"{moment:.4f}", f"{left[body]:.4f}" if body in left else "-"]
            for body, moment in sorted(entered.items(), key=lambda entry: entry[1])
        ] or [[gate, "-", "-", "-"]]
    if rows:
        print()
        print_table([["gate", "body", "entered (s)", "left (s)"], *rows], right_from=2)
