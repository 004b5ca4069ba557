"""What differs between operating systems and processors, in one module for each concern."""
