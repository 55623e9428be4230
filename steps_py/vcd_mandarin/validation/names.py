"""The names of stage 5's methods and tables."""

RECOMMENDED = "recommended"
WITH_DEMOGRAPHICS = "recommended_with_demographics"
COVARIATE = "covariate:"
TOP_OF_RANKING = "top_of_ranking"

TABLES = (
    "validated",
    "predictions",
    "chance",
    "phoneme_evidence",
    "position_evidence",
    "covariates",
    "not_validated",
)


def is_voice_free(method: str) -> bool:
    return method.startswith(COVARIATE) or method in (
        "majority",
        "demographics",
        "duration",
        "phonemes_detected",
    )
