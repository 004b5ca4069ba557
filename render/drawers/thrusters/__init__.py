"""How thrusters are drawn."""
