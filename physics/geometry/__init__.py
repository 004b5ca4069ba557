"""Hulls, mesh files and mass properties: work done once per shape, outside the step."""
