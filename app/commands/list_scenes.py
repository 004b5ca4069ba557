"""`ballast list`."""

import argparse

from app.commands.terminal import print_table
from scenes import gallery


def declare(parser: argparse.ArgumentParser) -> None:
    """It takes no arguments."""


def execute(options: argparse.Namespace) -> None:
    print_table([(name, gallery.scene(name).description) for name in gallery.names()])
