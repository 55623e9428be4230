"""A run: its remembered inputs, and which of its outputs are outdated."""
