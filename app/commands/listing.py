"""`ballast list`."""

from app.commands.terminal import print_table
from scenes import gallery


def list_gallery() -> None:
    print_table([(name, gallery.scene(name).description) for name in gallery.names()])
