"""What a reader of the results should know about an imported model."""

from vcd_mandarin.ppg.form import ModelInfo
from vcd_mandarin.ppg.network import Network

_SHARED_BY = {
    "alignments": "how common each was in its training data",
    "phone_lm": "how common each is in its phone language model, since it came without alignments",
    "dictionary": "how common each is in a Mandarin word list, since it came without alignments",
    "transitions": "an even split, since it came without alignments",
}


def describe_limits(info: ModelInfo, network: Network, merged_positions: bool) -> list[str]:
    notes = []
    if info.tied_phones:
        groups = ", ".join("/".join(group) for group in info.tied_phones)
        notes.append(
            "The model cannot tell apart the sounds within each of these groups, so a result for one of them "
            f"stands for its whole group: {groups}."
        )
    if info.pdf_sharing in _SHARED_BY:
        notes.append(
            "In some contexts several sounds, such as the tones of one final, share one output of the model. "
            f"The choice among them then rests not on the audio, but on {_SHARED_BY[info.pdf_sharing]}."
        )
    if merged_positions:
        notes.append("The model's variants of a phone for each position in a word were merged.")
    if info.sample_rate < 16000:
        notes.append(f"The model hears only frequencies below {info.sample_rate / 2000:g} kHz.")
    if network.looks_back or network.looks_ahead:
        notes.append(f"The network is recurrent, and was run on chunks of {info.chunking.frames} frames.")
    return notes
