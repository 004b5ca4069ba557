"""What a scene may say. Each key is declared once, with its range, unit and help."""
