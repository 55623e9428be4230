"""Stage 3: label the frames, pool them, and measure all else that needs no diagnosis."""
