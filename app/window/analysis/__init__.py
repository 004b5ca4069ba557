"""What the user measures: plots, trails, the predicted future and ghosts of earlier runs."""
