"""What World Nodes and Parameters show, as plain data. Nothing here knows ImGui."""
