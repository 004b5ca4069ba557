"""The commands, and what they share.

A command's module has `declare(parser)`, which adds its arguments, and `execute(options)`, which carries it out.
"""
