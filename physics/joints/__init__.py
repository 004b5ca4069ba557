"""Joints within the substeps."""
