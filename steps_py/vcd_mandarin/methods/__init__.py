"""What is fitted: the list of methods, and the classifier that they share."""
