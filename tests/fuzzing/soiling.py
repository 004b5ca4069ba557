"""Fills all memory that a world may not rely on with garbage, and reads everything that a user could."""

import dataclasses
from collections.abc import Mapping

import numpy as np

import physics
from physics.fracture import breaking
from physics.jit.rows import Lifetime
from physics.systems import live_keys
from physics.water.readouts import buoyancies, surface_height


def soil(simulation, random):
    """Overwrites scratch tables and their counts, and the unused rows at the end of every other table."""
    for store in (simulation._store, breaking._cutter()._work):
        scratch = store.table_names(Lifetime.SCRATCH)
        for name, (memory, rows) in store._tables.items():
            unused = memory[0 if name in scratch else store[name].nbytes :]
            # All ones is NaN, −1 and true, which a comparison may let through where random bytes fail it.
            unused[:] = 0xFF if random.integers(3) == 0 else np.frombuffer(random.bytes(len(unused)), np.uint8)
            if name in scratch:
                store._counts[name][...] = random.integers(len(rows) + 1)


def readings(simulation):
    """Returns, by name, the bytes of each read-out and query."""
    found = {"frame": simulation.frame(), "contacts": simulation.contact_points(), "lift": simulation.ask(buoyancies)}
    found |= {"moving": simulation.moving(), "ray": simulation.raycast((0.1, 9, 0.1), (0, -1, 0))}
    for name, spec in list({**simulation.nodes, **simulation.parts}.items())[:60]:
        found |= {f"{name}.{key}": simulation.get(name, key) for key in live_keys(spec)}
        if isinstance(spec, physics.Water):
            x, _, z = spec.position
            found[f"{name}.height"] = simulation.ask(surface_height, name, x + 0.1, z)
    return {name: _bytes_of(value) for name, value in found.items()}


def _bytes_of(value):
    if isinstance(value, np.ndarray) and value.dtype != object:
        return value.tobytes()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        value = {name: part for name, part in value.items() if name not in ("nodes", "figures")}
    if isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, tuple | list):
        return b"".join(map(_bytes_of, value))
    return repr(value).encode()
