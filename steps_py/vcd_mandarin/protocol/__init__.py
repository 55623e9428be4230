"""Stage 4: the paper's per-phoneme protocol."""
