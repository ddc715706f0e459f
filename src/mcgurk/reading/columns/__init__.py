"""What each column means: its role, its numbers, the stimulus that it describes, and variables."""
