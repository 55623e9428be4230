"""Stage 6: the saved model, and prediction with it."""
