"""Names shortcuts as each platform's keyboards do."""

import sys


def shortcut_label(shortcut: str, platform: str = sys.platform) -> str:
    """Return the text that menus show for a shortcut. On macOS, ImGui itself takes Cmd for Ctrl."""
    return shortcut.replace("Ctrl", "Cmd") if platform == "darwin" else shortcut
