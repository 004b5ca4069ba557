"""How liquids are drawn."""
