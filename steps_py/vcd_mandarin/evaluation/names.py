"""The names of stage 5's tables, of a statistic that is no method, and of the rivals' outcomes."""

from enum import StrEnum

TOP_OF_RANKING = "top_of_ranking"

TABLES = (
    "validated",
    "predictions",
    "chance",
    "phoneme_evidence",
    "position_evidence",
    "rivals",
    "comparisons",
    "background",
    "differences",
    "predictive_values",
    "learning_curve",
    "covariates",
    "not_validated",
)


class Outcome(StrEnum):
    UNKNOWN = "unknown"  # the column is empty, or nothing could be measured
    AT_CHANCE = "at_chance"  # the rival itself tells nothing
    BEATEN = "beaten"
    NOT_SHOWN = "not_shown"
    UNTESTABLE = "untestable"
