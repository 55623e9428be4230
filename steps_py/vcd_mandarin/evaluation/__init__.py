"""Stage 5: what holds on new patients."""
