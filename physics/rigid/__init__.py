"""Rigid bodies and dummies: their mass, their read-outs, and what pushes and grabs them."""
