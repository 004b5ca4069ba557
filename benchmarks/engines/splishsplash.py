"""SPlisHSPlasH's divergence-free SPH (Bender and Koschier, 2015), on the dam break."""

import contextlib
import ctypes
import json
import os
import tempfile
from pathlib import Path
from typing import Any, Final

import numpy as np
import trimesh

from benchmarks.dam_break import COLUMN, GRAVITY, TANK, LiquidSolver
from benchmarks.setups import Floats

# Spacings. Its walls add density, so they stand this far outside the true ones. Any nearer, and the column starts
# compressed and bursts.
STANDOFF: Final = 1.3
_DFSPH: Final = 4
_VOLUME_MAPS: Final = 2


class Dfsph(LiquidSolver):
    """It has one simulation to a process, and so needs a new process for each run."""

    title = "DFSPH"
    module = distribution = "pysplishsplash"

    def __init__(self, spacing: float) -> None:
        os.environ["OMP_NUM_THREADS"] = "1"
        # The wheel's own copy of libGLdispatch crashes the import unless the system's OpenGL is loaded first.
        with contextlib.suppress(OSError):
            ctypes.CDLL("libGL.so.1", ctypes.RTLD_GLOBAL)
        import pysplishsplash as sph

        self._base = sph.Exec.SimulatorBase()
        with tempfile.TemporaryDirectory() as folder:
            cube, scene = Path(folder, "cube.obj"), Path(folder, "dam.json")
            trimesh.creation.box().export(cube)
            scene.write_text(json.dumps(_scene(spacing, cube)), encoding="utf-8")
            self._base.init(
                sceneFile=str(scene), outputDir=folder, useGui=False, useCache=False, initialPause=False, stopAt=1e-4
            )
            self._base.initSimulation()
            self._base.runSimulation()  # Builds the walls, takes one step and returns.
        self._base.setValueFloat(self._base.STOP_AT, -1.0)
        self._fluid, self._clock = sph.Simulation.getCurrent().getFluidModel(0), sph.TimeManager.getCurrent()

    def step(self) -> float:
        self._base.timeStepNoGUI()
        return float(self._clock.getTime())

    def positions(self) -> Floats:
        return np.array(self._fluid.getFieldBuffer("position"), float)[: self._fluid.numActiveParticles()]


def _scene(spacing: float, cube: Path) -> dict[str, Any]:
    return {
        "Configuration": {
            "particleRadius": spacing / 2,
            "simulationMethod": _DFSPH,
            "gravitation": [0, -GRAVITY, 0],
            "timeStepSize": 0.001,
            "cflMethod": 1,
            "cflFactor": 1,
            "cflMaxTimeStepSize": 0.005,
            "boundaryHandlingMethod": _VOLUME_MAPS,
            "DFSPH": {
                "minIterations": 2,
                "maxIterations": 100,
                "maxError": 0.1,
                "maxErrorV": 0.1,
                "enableDivergenceSolver": True,
            },
        },
        "Materials": [
            {"id": "Fluid", "density0": 1000, "viscosityMethod": 1, "Standard viscosity": {"viscosity": 0.01}}
        ],
        "RigidBodies": [
            {
                "geometryFile": str(cube),
                "translation": (TANK / 2).tolist(),
                "scale": (TANK + 2 * STANDOFF * spacing).tolist(),
                "isDynamic": False,
                "isWall": True,
                "mapInvert": True,
                "mapThickness": 0.0,
                "mapResolution": [24, 16, 8],
            }
        ],
        # A block's particles begin one spacing inside its corners.
        "FluidBlocks": [{"denseMode": 0, "start": [-spacing / 2] * 3, "end": (COLUMN + spacing / 2).tolist()}],
    }
