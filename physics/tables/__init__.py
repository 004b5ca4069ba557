"""Turns specs into the rows that kernels work on, and keeps those rows in step with edits."""
