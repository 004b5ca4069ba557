"""What a video draws to explain a take: marks on bodies, charts, and the sliders and pointer of a tutorial."""
