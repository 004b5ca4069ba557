"""Kernels that only some worlds need. Other worlds wait neither for them to compile nor to load."""

from collections.abc import Collection
from types import UnionType
from typing import Final

from physics.model.fields import ForceField, GateField, WindField
from physics.model.fracture import Fracture
from physics.model.liquid import Liquid
from physics.model.nodes import RigidJoint
from physics.model.ragdolls import Ragdoll
from physics.model.soft import SoftBody
from physics.model.water import Water

# By the start of a module's name, the nodes that need it. Its stages must be `Over` rows that only they have.
OPTIONAL_KERNELS: Final[dict[str, type | UnionType]] = {
    "physics.soft.": SoftBody,
    "physics.liquid.": Liquid,
    "physics.fracture.voronoi_cut": Fracture,
    "physics.joints.solver": RigidJoint | Ragdoll,
    "physics.joints.iterative.": RigidJoint | Ragdoll,
    "physics.fields.sensors": GateField,
    "physics.fields.trees": WindField | ForceField,
    "physics.water.ripples": Water,
    "physics.water.wakes": Water,
    "physics.water.dipping": Water,
    "physics.water.levels": Water,
    "physics.water.grid_solvers": Water,
    "physics.water.wall_checks": Water,
}


def is_optional(module: str) -> bool:
    """Return whether some worlds can do without a module's kernels."""
    return module.startswith(tuple(OPTIONAL_KERNELS))


def is_needed(module: str, kinds: Collection[type]) -> bool:
    """Return whether a world with these types of node needs a module's kernels."""
    users = [users for start, users in OPTIONAL_KERNELS.items() if module.startswith(start)]
    return not users or any(issubclass(kind, users[0]) for kind in kinds)
