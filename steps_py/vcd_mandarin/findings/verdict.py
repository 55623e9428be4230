"""results/verdict.json, for other programs."""

from vcd_mandarin.evaluation.names import Outcome
from vcd_mandarin.findings import credit
from vcd_mandarin.findings.caveats import caveats
from vcd_mandarin.findings.results import Results
from vcd_mandarin.tables import write_json


def write_verdict(results: Results) -> None:
    found = caveats(results)
    verdict = {
        "voice_credited": credit.credits_voice(results),
        "rivals": [row["rival"] for row in credit.rivals(results, Outcome.NOT_SHOWN, Outcome.UNTESTABLE)],
        "findings": [finding.code for finding in found],
        "details": [finding.to_json() for finding in found],
    }
    write_json(results.folder("results") / "verdict.json", verdict)
