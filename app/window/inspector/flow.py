"""What the Physics tab says of the drag coefficient and the Reynolds number in force. No ImGui."""

from collections.abc import Callable, Sequence
from typing import Final

from app.window.common.values import short
from app.window.document.session import Session
from physics.fluids.readouts import FlowNumbers, flow_numbers
from physics.model.bodies import Rigid
from physics.model.ragdolls import Ragdoll
from physics.simulation import Simulation

HOLD: Final = 0.4  # s of the clock's time. In play, figures stay for so long, so that they can be read.
MOST_BODIES: Final = 40  # Of a larger selection, only so many are asked, spread evenly through it.


class FlowWatch:
    """Follows the flow round the selected bodies and ragdolls."""

    def __init__(self) -> None:
        self.overridden: list[str] = []  # Those whose Cd is set.
        self._names: list[str] = []
        self._numbers: list[FlowNumbers] = []
        self._subject: object = None
        self._moment: object = None
        self._read_at = 0.0

    def update(self, session: Session, names: Sequence[str], now: float) -> None:
        """Read the figures: at once for a new selection or a new Cd, and in play only after `HOLD`."""
        sim = session.sim
        moment = sim, sim.revision, sim.steps, names
        if moment == self._moment:
            return
        specs = {name: spec for name in names if isinstance(spec := sim.nodes.get(name), Rigid | Ragdoll)}
        subject = session, {name: spec.drag_coefficient for name, spec in specs.items()}
        if subject == self._subject and session.playhead.playing and now < self._read_at + HOLD:
            return
        self._subject, self._moment, self._read_at, self._names = subject, moment, now, list(specs)
        self.overridden = [name for name, spec in specs.items() if spec.drag_coefficient is not None]
        present = [name for name, spec in specs.items() if spec.enabled and not sim.is_replaced(name)]
        self._numbers = [_numbers_of(sim, name) for name in present[:: len(present) // MOST_BODIES + 1]]

    @property
    def applies(self) -> bool:
        """Whether anything that is selected can go by its shape."""
        return bool(self._names)

    def summary(self) -> str:
        """Return the figures as one line, with ranges where the bodies differ."""
        if not self._numbers:
            return "Not in the world now"
        coefficients = _span([each.drag_coefficient for each in self._numbers], _coefficient_text)
        if not (moving := [each.reynolds_number for each in self._numbers if each.reynolds_number]):
            return f"Cd {coefficients}, in no flow now"
        return f"Cd {coefficients} at Re {_span(moving, _reynolds_text)}"


def _numbers_of(sim: Simulation, name: str) -> FlowNumbers:
    return sim.ask(flow_numbers, [sim.slot_of(body) for body in sim.bones_of(name) or [name]])


def _span(numbers: Sequence[float], text: Callable[[float], str]) -> str:
    low, high = text(min(numbers)), text(max(numbers))
    return low if low == high else f"{low} to {high}"


def _coefficient_text(number: float) -> str:
    return f"{number:z.2f}" if number < 10 else short(number, 3)


def _reynolds_text(number: float) -> str:
    """Format a Reynolds number to two digits, which is all that it means."""
    rounded = float(f"{number:.2g}")
    if rounded >= 1e6:
        return f"{short(rounded / 1e6, 2)} million"
    return f"{rounded:,.0f}" if rounded >= 10 else short(rounded, 2)
