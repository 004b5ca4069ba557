"""Runs the stories: `python -m platforms [windows|arm]`. `dev.py platforms` first installs what they need."""

import argparse
import signal
import sys
from typing import Final

from platforms import arm_story, windows_story
from platforms.checks import StoryError, say
from platforms.installing import stand_in_folder

STORIES: Final = {"windows": windows_story.run_story, "arm": arm_story.run_story}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m platforms", description="Run Ballast on stand-ins.")
    parser.add_argument("name", nargs="?", choices=STORIES, help="by default, both")
    chosen = parser.parse_args().name
    # A stand-in's programs are in sessions of their own, so these signals reach them only by way of the clean-up.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    failed = False
    for name in [chosen] if chosen else STORIES:
        try:
            with stand_in_folder(name) as folder:
                STORIES[name](folder)
        except StoryError as error:
            say(f"the {name} story FAILED: {error}")
            failed = True
        except KeyboardInterrupt:
            return 130
        else:
            say(f"the {name} story passed")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
