"""How ropes, cloths and their pins are drawn."""
