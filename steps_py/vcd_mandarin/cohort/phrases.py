"""Words of stage 0 that later stages must recognise."""

# What a saved model answers when it abstains, and so no name for a class.
UNSURE = "unsure"

# The endings of the warnings that put the scores themselves in doubt.
CONFOUND = "This is a confound: it may be learnt instead of the voice."
COPIES = "If they are, scores are too high."
NO_PATIENT_IDS = "If anyone was recorded twice, the scores are too high."
