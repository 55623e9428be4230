"""What a reader of the results should know about an imported model."""

from vcd_mandarin.findings.finding import Finding, note
from vcd_mandarin.ppg.form import ModelInfo
from vcd_mandarin.ppg.network import Network

_SHARING_NOTES = {
    "alignments": note("pdfs_shared_by_alignments"),
    "phone_lm": note("pdfs_shared_by_phone_lm"),
    "dictionary": note("pdfs_shared_by_dictionary"),
    "transitions": note("pdfs_shared_evenly"),
}


def describe_limits(info: ModelInfo, network: Network, merged_positions: bool) -> list[Finding]:
    notes = []
    if info.tied_phones:
        notes.append(note("tied_phones", groups=["/".join(group) for group in info.tied_phones]))
    if info.pdf_sharing in _SHARING_NOTES:
        notes.append(_SHARING_NOTES[info.pdf_sharing])
    if merged_positions:
        notes.append(note("positions_merged"))
    if info.sample_rate < 16000:
        notes.append(note("narrow_band_model", kilohertz=info.sample_rate / 2000))
    if network.looks_back or network.looks_ahead:
        notes.append(note("recurrent_model", frames=info.chunking.frames))
    return notes
