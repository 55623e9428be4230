"""The simulated cohort that ./run.sh analyses when it is given no data."""
