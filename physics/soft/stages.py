"""The stages of ropes and cloth, by where they go in a step. With none in the world, none of them is called."""

from typing import Final

from physics.jit.plan import Over
from physics.soft.advancing import advance_softs, tighten_ropes
from physics.soft.crossing import find_crossings, find_pairs_of_elements
from physics.soft.finishing import finish_softs, still_frozen
from physics.soft.nearing import find_nears, join_by_softs, notice_edits
from physics.soft.pacing import pace_softs
from physics.soft.soaking import soak_softs
from physics.soft.touching import find_touches

SOFTS_ON_EDITS: Final = Over(notice_edits, "softs")
SOFTS_ON_AWAKE: Final = Over(find_nears, "softs")
SOFTS_IN_ISLANDS: Final = Over(join_by_softs, "softs")
SOFTS_BEFORE_SUBSTEPS: Final = Over(soak_softs, "softs"), Over(pace_softs, "softs")
SOFTS_IN_SUBSTEP: Final = tuple(
    Over(stage, "softs") for stage in (find_touches, find_pairs_of_elements, find_crossings, advance_softs)
)
SOFTS_AFTER_SUBSTEP: Final = Over(tighten_ropes, "softs")
SOFTS_AT_END: Final = Over(finish_softs, "softs")
SOFTS_ON_FROZEN: Final = Over(still_frozen, "softs")
