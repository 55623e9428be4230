"""Completing an imported model from what Kaldi's programs printed about the user's files.

The working folder is that of local/import_am.sh: `model/` is the result, `input/` links to the files that
were consulted, and `*.txt` are the printouts.
"""

import re
import sys
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from vcd_mandarin.arrays import Floats
from vcd_mandarin.errors import UserError
from vcd_mandarin.findings.finding import note
from vcd_mandarin.ppg.chunking import choose_chunking
from vcd_mandarin.ppg.form import ModelInfo, save_info
from vcd_mandarin.ppg.graph import Graph, parse_graph
from vcd_mandarin.ppg.network import Network
from vcd_mandarin.ppg.notes import describe_limits
from vcd_mandarin.ppg.options import FEATURE_TYPES, Options, feature_dim, number
from vcd_mandarin.ppg.phone_map import Transitions, merge_positions, parse_transitions, tied_phones
from vcd_mandarin.ppg.phone_set import number_phones, read_phone_table, write_no_families, write_phone_set
from vcd_mandarin.ppg.sharing import Evidence, weigh_pairs
from vcd_mandarin.ppg.tree import Tree, parse_tree
from vcd_mandarin.tables import read_keyed, write_keyed


def write_form(
    work: Path,
    network: Network,
    output: str,
    subsampling: int,
    settings: dict[str, Options],
    silence: list[int],
    lexicons: list[str],
    lexicon_given: bool,
) -> None:
    feature_type = next(name for name in FEATURE_TYPES if name in settings)
    spectrum = settings[feature_type]
    _check_dimensions(work, network, feature_dim(feature_type, spectrum))

    transitions = parse_transitions((work / "transitions.txt").read_text())
    num_phones = int(transitions.phone.max()) + 1
    if silence:
        names = number_phones(num_phones, silence, work / "input" / "word_boundary.int")
    else:
        names = read_phone_table(_source(work, "phones.txt"), num_phones)
    phones, column = merge_positions(names)
    if (used := transitions.pdf.max() + 1) != network.num_pdfs:
        raise UserError(f"the model's transitions use {used} pdfs, but its network has {network.num_pdfs}")
    evidence = Evidence(
        counts=_read_counts(work, transitions),
        phone_lm=_read_graph(work, "phone_lm", num_phones, "phones"),
        tree=_read_tree(work, network.num_pdfs),
    )
    weights, pdf_sharing = weigh_pairs(transitions, phones, column, evidence)

    folder = work / "model"
    write_keyed(folder / "phones.txt", {name: index for index, name in enumerate(["<eps>", *phones])})
    np.save(folder / "pdf_to_phone.npy", (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32))
    if den := _read_graph(work, "den", network.num_pdfs, "pdfs"):
        np.savez(folder / "den.npz", **asdict(den))
    info = ModelInfo(
        kind="chain" if network.is_chain else "nnet3",
        output=output,
        num_phones=len(phones),
        frame_shift=round(number(spectrum, "frame-shift", 10) * subsampling / 1000, 9),
        sample_rate=round(number(spectrum, "sample-frequency", 16000)),
        pdf_sharing=pdf_sharing,
        tied_phones=tied_phones(weights, phones),
        notes=[],
        settings=settings,
        chunking=choose_chunking(network, subsampling),
    )
    notes = describe_limits(info, network, merged_positions=len(phones) < len(set(names)))
    if silence:
        write_no_families(folder, phones)
        notes.append(note("numbered_phones", silence=list(map(str, silence))))
        print(notes[-1], file=sys.stderr)
    if lexicon := write_phone_set(folder, phones, list(map(Path, lexicons)), lexicon_given):
        notes.append(note("phones_from_lexicon"))
        print(f"The model's lexicon is {lexicon}", file=sys.stderr)
        with (work / "sources").open("a", encoding="utf-8", errors="surrogateescape") as sources:
            print(lexicon, file=sources)
    save_info(folder, replace(info, notes=list(map(str, notes)), findings=[item.to_json() for item in notes]))


def _source(work: Path, name: str) -> Path:
    return (work / "input" / name).readlink()


def _check_dimensions(work: Path, network: Network, spectrum_dim: int) -> None:
    found = {name: int(value) for name, value in read_keyed(work / "dimensions.txt").items()}
    if found.get("cmvn", network.input_dim) != network.input_dim:
        raise UserError(
            f"the model's online CMVN needs a global_cmvn.stats of {network.input_dim} features, "
            f"but the one found has {found['cmvn']}"
        )
    way_out = "Name the extractor that the model was trained with by --ivector-extractor"
    if found.get("extractor_input", spectrum_dim) not in (spectrum_dim, network.input_dim):
        raise UserError(
            f"the i-vector extractor expects {found['extractor_input']} features per frame, "
            f"but the model has {spectrum_dim}. {way_out}"
        )
    if found.get("ivector", 0) != network.ivector_dim:
        raise UserError(
            f"the network expects i-vectors of dimension {network.ivector_dim}, "
            f"but the extractor gives {found['ivector']}. {way_out}"
        )


def _read_counts(work: Path, transitions: Transitions) -> Floats | None:
    """How often the alignments take each transition, if there are any."""
    if not (work / "counts.txt").exists():
        return None
    aligned = parse_transitions((work / "aligned_transitions.txt").read_text())
    if not (
        np.array_equal(aligned.pdf, transitions.pdf) and np.array_equal(aligned.phone, transitions.phone)
    ):
        raise UserError(
            f"{_source(work, 'aligned/final.mdl')} was built on another tree than the model "
            f"({aligned.pdf.max() + 1} pdfs, against {transitions.pdf.max() + 1}). "
            "Name the model's own by --tree-dir"
        )
    # Transition ids start at 1. analyze-counts stops at the last one seen, and adds a half to each count.
    seen = np.floor(np.array((work / "counts.txt").read_text().split()[2:-1], dtype=float))
    if len(seen) > len(transitions.pdf):
        raise UserError(
            f"the alignments beside {_source(work, 'aligned/final.mdl')} were made with another model"
        )
    return np.pad(seen, (0, len(transitions.pdf) - len(seen)))


def _read_graph(work: Path, name: str, num_labels: int, labels: str) -> Graph | None:
    if not (work / f"{name}.txt").exists():
        return None
    graph = parse_graph((work / f"{name}.txt").read_text())
    if not graph.fits(num_labels):
        raise UserError(
            f"{_source(work, f'{name}.fst')} belongs to another model: "
            f"it has {graph.label.max() + 1} {labels}, and this one has {num_labels}"
        )
    return graph


def _read_tree(work: Path, num_pdfs: int) -> Tree | None:
    if not (work / "tree.txt").exists():
        return None
    text = (work / "tree.txt").read_text()
    if (leaves := max(map(int, re.findall(r"CE (\d+)", text))) + 1) != num_pdfs:
        raise UserError(
            f"{_source(work, 'tree')} belongs to another model: it has {leaves} pdfs, not {num_pdfs}"
        )
    return parse_tree(text)
