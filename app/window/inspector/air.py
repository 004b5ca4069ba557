"""What the Physics tab says of a key that does nothing for want of air. No ImGui."""

from app.window.types.editor_type import Note
from physics.model.fields import WindField
from physics.model.keys import Key, Spec
from physics.model.water import Water
from physics.simulation import Simulation


class AirWatch:
    """Follows whether the scene has a wind or water, and looks through its nodes only after an edit."""

    def __init__(self) -> None:
        self._moment: object = None
        self._kinds: set[type] = set()

    def idle_note(self, sim: Simulation, spec: Spec, key: Key) -> Note | None:
        """Return a note if a key needs a fluid that the scene lacks. It is a warning if the key has been set."""
        if key.name not in ("drag_coefficient", "air_viscosity") or sim.settings.air_density > 0:
            return None
        if (moment := (sim, sim.revision)) != self._moment:
            fluids = sim.listing.of_type(WindField | Water)
            self._moment, self._kinds = moment, {type(node) for node in fluids if node.enabled}
        is_set = getattr(spec, key.name) != key.default
        if key.name == "air_viscosity":
            return None if WindField in self._kinds else ("No effect without air or wind.", is_set)
        return None if self._kinds else ("No effect without air, wind or water.", is_set)
