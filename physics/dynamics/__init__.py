"""How bodies move: free flight, contacts, islands and freezing."""
