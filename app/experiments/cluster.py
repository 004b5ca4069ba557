"""Runs many scenes on a Dask cluster. Meshes travel with them, so the machines need share no folder."""

import functools
import logging
import tempfile
from collections.abc import Generator, Mapping, Sequence
from pathlib import Path
from typing import Any, Final

from app.experiments.outcomes import Outcome, outcome_of
from physics.errors import SceneError
from physics.jit.thread_pool import limit_threads
from physics.model.scene import Scene
from scenes.assets import files_of, meshes_of, unpacking_folder
from scenes.mesh_paths import with_mesh_paths
from scenes.writer import installed_version

_PATIENCE: Final = 10  # Seconds to wait for the scheduler, and again for its first worker.

# A mesh's bytes and then its side files', by their paths from its folder.
Parcel = dict[str, bytes]


def cluster_outcomes(
    address: str, runs: Mapping[int, Scene], seconds: float, watched: Sequence[str]
) -> Generator[tuple[int, Outcome], None, None]:
    """Run scenes on the Dask scheduler at an address, and yield each one's number and outcome as it finishes."""
    try:
        from distributed import as_completed
    except ImportError:
        raise SceneError('--scheduler needs the "cluster" extra: pip install "dask[distributed]"') from None
    with _connected(address) as client:
        _check_workers(client, address)
        sent = functools.cache(lambda mesh: client.scatter([_packed(Path(mesh))], hash=False)[0])
        numbers = {}
        for number, scene in runs.items():
            parcels = {mesh: sent(mesh) for mesh in meshes_of(scene) if Path(mesh).is_file()}
            run = functools.partial(_outcome_there, scene, seconds, watched)
            numbers[client.submit(run, parcels, pure=False)] = number
        for future in as_completed(numbers, loop=client.loop):
            if client.status != "running":
                raise SceneError(f"--scheduler {address}: the connection was lost")
            try:
                yield numbers[future], future.result()
            except Exception as error:  # Such as a worker that died.
                yield numbers[future], Outcome.failure(error)


def _connected(address: str) -> Any:
    from distributed import Client

    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        return Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SceneError(f"--scheduler {address}: no Dask scheduler answers there ({error})") from None


def _check_workers(client: Any, address: str) -> None:
    """Refuse a cluster with no workers, or with another version of Ballast on any."""
    try:
        client.wait_for_workers(1, timeout=_PATIENCE)
    except TimeoutError:
        raise SceneError(f'--scheduler {address}: it has no workers; start one with "dask worker {address}"') from None
    wanted = installed_version()
    try:
        versions = client.run(installed_version)
    except ImportError:
        raise SceneError(f"--scheduler {address}: install Ballast {wanted} on each of its workers") from None
    for worker, version in versions.items():
        if version != wanted:
            raise SceneError(f"--scheduler {address}: the worker {worker} has Ballast {version}, not {wanted}")


def _packed(mesh: Path) -> Parcel:
    return {file.relative_to(mesh.parent).as_posix(): file.read_bytes() for file in files_of(mesh)}


def _outcome_there(scene: Scene, seconds: float, watched: Sequence[str], parcels: Mapping[str, Parcel]) -> Outcome:
    """Run one scene on a worker, with the meshes that came with it."""
    limit_threads(1)  # Dask gives each core a run.
    places = {mesh: str(_unpacked(*parcel.items())) for mesh, parcel in parcels.items()}
    return outcome_of(with_mesh_paths(scene, lambda mesh: places.get(mesh, mesh)), seconds, watched)


@functools.cache
def _unpacked(*files: tuple[str, bytes]) -> Path:
    """Write a parcel's files, and return the path of the first.

    They stay while the worker lives, so that it reads each mesh once.
    """
    folder = Path(tempfile.mkdtemp(dir=unpacking_folder()))
    for name, data in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder / files[0][0]
