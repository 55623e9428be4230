"""The text that everyone read, and its alignment to a recording."""
