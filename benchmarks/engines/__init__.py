"""The engines under test. A new peer is a subclass of Engine, listed here."""

from typing import Final

from benchmarks.engines.base import Engine
from benchmarks.engines.box3d import Box3d
from benchmarks.engines.bullet import Bullet
from benchmarks.engines.jolt import Jolt
from benchmarks.engines.rapier import Rapier, RapierOptedIn

SPEED_PEERS: Final[tuple[type[Engine], ...]] = (Rapier, Box3d, Jolt, Bullet)
ACCURACY_PEERS: Final[tuple[type[Engine], ...]] = (Rapier, RapierOptedIn)
