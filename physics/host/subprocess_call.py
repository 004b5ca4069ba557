"""Calls in a child process, for libraries that hold the GIL from start to end: on a thread they freeze the window."""

import os
import pickle
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any


def call_apart(function: str, *arguments: object, seconds: float | None = None) -> Any:
    """Call a function, given as "module:name", in a child process.

    Raise ChildProcessError if that fails, or takes longer than `seconds`.
    """
    search_path = os.pathsep.join(filter(None, [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]))
    try:
        with tempfile.TemporaryDirectory(prefix="ballast-") as folder:
            given, made = Path(folder) / "given", Path(folder) / "made"
            given.write_bytes(pickle.dumps(arguments, pickle.HIGHEST_PROTOCOL))
            # -P: a script in the working folder must not stand in for a module.
            done = subprocess.run(
                [sys.executable, "-P", "-m", __name__, function, given, made],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                env=os.environ | {"PYTHONPATH": search_path, "OPENBLAS_NUM_THREADS": "1"},
                check=False,
                timeout=seconds,
            )
            if done.returncode == 0:
                return pickle.loads(made.read_bytes())
    except subprocess.TimeoutExpired:
        raise ChildProcessError(f"it took over {seconds:.0f} s") from None
    except OSError as error:
        raise ChildProcessError(error.strerror) from None
    raise ChildProcessError(done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}")


def _main(function: str, given: str, made: str) -> None:
    result = pkgutil.resolve_name(function)(*pickle.loads(Path(given).read_bytes()))
    Path(made).write_bytes(pickle.dumps(result, pickle.HIGHEST_PROTOCOL))
    os._exit(0)  # A native library may crash as Python shuts down.


if __name__ == "__main__":
    _main(*sys.argv[1:])
