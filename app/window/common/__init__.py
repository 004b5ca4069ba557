"""Small things that every layer of the editor uses: geometry, values as text, notices and background jobs."""
