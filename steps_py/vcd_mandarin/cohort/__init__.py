"""Stage 0: from a sheet and a folder, or a Kaldi data directory, to a checked data directory."""
