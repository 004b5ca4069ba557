"""Reads FBX with ufbx, in a child process, and hands it on as a GLB."""
