"""One thin command line per step: a docstring, `add_arguments` and `run`."""
