"""From a file of any format to 16 kHz mono samples, or to the reason why it cannot be used."""
