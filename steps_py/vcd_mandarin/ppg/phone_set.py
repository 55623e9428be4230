"""What a model's phones are: their names or numbers, and how they spell Mandarin."""

from collections.abc import Sequence
from pathlib import Path

from vcd_mandarin.errors import UserError
from vcd_mandarin.phones import FAMILIES_FILE, NO_FAMILY, family_of, is_silence, read_phones
from vcd_mandarin.ppg.model_dir import ModelDir
from vcd_mandarin.ppg.options import read_options
from vcd_mandarin.script.units import SPELLINGS_FILE, has_every_unit
from vcd_mandarin.tables import read_keyed, write_keyed

_MARKS = {"begin": "_B", "end": "_E", "internal": "_I", "singleton": "_S"}
_LEXICON_NAMES = ("lexicon.txt", "lexiconp.txt", "align_lexicon.txt")
# Beside the network, at the top of the model, or in its recipe; the model's own graph first.
_LEXICON_FOLDERS = (
    ".", "phones", "graph*", "graph*/phones", "dict*", "lang*/phones", "data/local/dict*", "data/dict*",
    "data/lang*/phones", "exp*/*/graph*/phones", "exp*/*/*/graph*/phones",
)  # fmt: skip


def find_lexicons(model: ModelDir, given: Path | None) -> list[Path]:
    """The files that may be the model's lexicon, the likeliest first."""
    if given and not given.is_file():
        raise UserError(f"--lexicon {given} is not a file")
    found = (
        path
        for top in dict.fromkeys([model.network.parent, model.root, model.recipe])
        for folder in _LEXICON_FOLDERS
        for name in _LEXICON_NAMES
        for path in sorted(top.glob(f"{folder}/{name}"))
    )
    return [given.absolute()] if given else [path for path in found if path.is_file()]


def find_silence(model: ModelDir) -> list[int]:
    """The ids of the silence phones, by the decoder's settings. Kaldi's recipes put silence first."""
    decoder = read_options(model.in_conf("model.conf")) | (model.online or {})
    listed = model.first(sorted(model.root.glob("graph*/phones/silence.csl")))
    ids = listed.read_text(errors="replace").strip() if listed else decoder.get("endpoint.silence-phones", "")
    return [int(number) for number in ids.split(":") if number.isdecimal()] or [1]


def read_phone_table(path: Path, num_phones: int) -> list[str]:
    way_out = "Name the model's own phone table by --phones"
    try:
        phones = read_phones(path)
    except ValueError:
        raise UserError(f'{path} has lines that are not "phone id". {way_out}') from None
    ids = read_keyed(path)
    if [int(ids[name]) for name in phones] != list(range(1, num_phones + 1)):
        raise UserError(
            f"the model has the phones 1 to {num_phones}, but {path} lists {len(phones)}. {way_out}"
        )
    return phones


def number_phones(num_phones: int, silence: Sequence[int], word_boundary: Path) -> list[str]:
    """Names for a model without a phone table: "sil", and each other phone's id.

    If `word_boundary` exists, the variants of a phone for each position in a word share the first one's id.
    """
    positions = read_keyed(word_boundary) if word_boundary.exists() else {}
    names, first = [], 0
    for number in range(1, num_phones + 1):
        mark = _MARKS.get(positions.get(str(number), ""), "")
        if mark in ("", "_B"):
            first = number
        names.append("sil" if number in silence else f"{first}{mark}")
    return names


def write_no_families(folder: Path, phones: Sequence[str]) -> None:
    """A number does not say what kind of sound it is."""
    families = {phone: family_of(phone) if is_silence(phone) else NO_FAMILY for phone in phones}
    write_keyed(folder / FAMILIES_FILE, families)


def write_phone_set(
    folder: Path, phones: Sequence[str], lexicons: Sequence[Path], given: bool
) -> Path | None:
    """Store what the first fitting lexicon says of `phones`, and return its path.

    A lexicon that was only found is passed over if it does not fit, or if the phones are AISHELL-1's units.
    """
    if not lexicons or (has_every_unit(phones) and not given):
        return None
    # The dictionaries are slow to load.
    from vcd_mandarin.script.lexicon import learn_phone_set, read_lexicon

    for path in lexicons:
        try:
            learnt = learn_phone_set(read_lexicon(path, phones))
        except (ValueError, UserError) as error:
            if given:
                raise UserError(f"--lexicon: {error}") from None
            continue
        write_keyed(folder / SPELLINGS_FILE, {unit: " ".join(own) for unit, own in learnt.spellings.items()})
        write_keyed(folder / FAMILIES_FILE, learnt.families)
        return path
    return None
