"""Stage 2: importing a Kaldi acoustic model, and computing phonetic posteriorgrams with it."""
