"""Runs Ballast on stand-ins for its users' machines: Wine for Windows, and qemu for ARM. See docs/platforms.md."""
