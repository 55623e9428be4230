"""The manifest and the feature blocks, as stages 4 to 7 and prediction read them."""
