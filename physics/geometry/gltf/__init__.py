"""The glTF reader that ragdolls and imported scenes share: accessors, the node hierarchy and animations."""
