"""Stage 3: label the frames, and extract all that needs no diagnosis."""
