"""The features that a user brings with --features: read, matched to the recordings, and pooled."""
