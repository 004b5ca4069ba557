"""Videos: the frame loop, the encoders, and exports in a child process."""
