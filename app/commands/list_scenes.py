"""`ballast list`: prints the gallery."""

import argparse

from app.commands.terminal import print_table
from scenes import gallery


def declare(parser: argparse.ArgumentParser) -> None:
    """Add nothing, as the command takes no arguments."""


def execute(options: argparse.Namespace) -> None:
    print_table([(name, gallery.scene(name).description) for name in gallery.names()])
