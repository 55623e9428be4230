"""A pretrained speech encoder, for --encoder. Only network.py needs the optional packages."""
