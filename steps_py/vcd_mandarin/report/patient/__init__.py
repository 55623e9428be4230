"""A private page for each case of a prediction."""
