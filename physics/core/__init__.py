"""What every type shares: names and slots, body rows and colliders, the schedule, and the `System` seam."""
