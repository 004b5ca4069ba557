"""Rigid body dynamics: free flight, the contact solver, impacts, islands and sleep."""
