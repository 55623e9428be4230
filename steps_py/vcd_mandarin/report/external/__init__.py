"""The report on a saved model in an external cohort."""
