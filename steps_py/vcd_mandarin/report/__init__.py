"""Stage 7 and the terminal summary. They only read what the earlier stages wrote."""
