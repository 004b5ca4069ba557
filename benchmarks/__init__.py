"""Ballast beside other engines: `python -m benchmarks.speed` and `python -m benchmarks.accuracy`."""
