"""The names of stage 5's tables, and of a statistic that is no method."""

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
    "covariates",
    "not_validated",
)
