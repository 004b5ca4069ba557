"""Every experiment, by topic. Each is written once and runs in any engine."""

from typing import Final

from benchmarks.experiments import bounces, fluids, friction, joints, spin, stacks, surfaces

TOPICS: Final = {
    "Friction": friction.EXPERIMENTS,
    "Restitution": bounces.EXPERIMENTS,
    "Spin": spin.EXPERIMENTS,
    "Stacks": stacks.EXPERIMENTS,
    "Walls, seams and meshes": surfaces.EXPERIMENTS,
    "Joints and wind": joints.EXPERIMENTS,
    "Drag, air and water": fluids.EXPERIMENTS,
}
