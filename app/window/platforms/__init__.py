"""What differs between Windows, macOS and Linux, in one module for each concern.

A function that branches takes the `platform`, named as in `sys.platform`, so that every branch can be tested anywhere.
"""
