"""The operating system's window, and the screens that fill it: the splash, the workbench and the crash screen."""
