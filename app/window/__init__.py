"""The editor. Importing the package needs no display; `main.run` opens the window."""
