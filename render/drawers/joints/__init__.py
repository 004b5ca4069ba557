"""How joints between rigid bodies are drawn."""
