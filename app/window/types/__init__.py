"""What the editor knows of each type of node. `table.py` lists the types, and `editor_type.py` is the seam."""
