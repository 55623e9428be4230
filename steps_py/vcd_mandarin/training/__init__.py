"""Training the starter acoustic model."""
