"""What a run found, as data, and its words in each language."""
