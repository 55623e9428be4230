"""Phone inventories."""

from pathlib import Path

from vcd_mandarin.tables import read_keyed

_SILENCE = {"sil", "sp", "spn", "nsn", "lau", "noise", "gbg", "oov", "unk", "brh", "cgh", "smk"}


def read_phones(path: Path) -> list[str]:
    """The phones of a Kaldi phones.txt in PPG column order (column = phone id - 1)."""
    ids = {name: int(index) for name, index in read_keyed(path).items()}
    return sorted((name for name in ids if ids[name] > 0 and not name.startswith("#")), key=ids.__getitem__)


def is_silence(name: str) -> bool:
    """Whether a phone stands for silence or noise, under the names that Kaldi's recipes use."""
    return name.lower().strip("<>[]!") in _SILENCE
