"""What the results of stages 0 to 5 mean, in plain words, for the summary, the model card and the report."""
