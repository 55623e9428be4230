"""What the import refuses, what it says then, and what it writes."""

import gzip
import json

import numpy as np
import pytest

from tests.helpers import ROOT, sh
from tests.ppg import builders, layouts
from tests.ppg.builders import phone_table, write_files
from tests.ppg.layouts import TDNN
from tests.ppg.running import contents, import_am, refusal
from vcd_mandarin.errors import UserError
from vcd_mandarin.phones import read_families, read_phones
from vcd_mandarin.script.align import ScriptAligner
from vcd_mandarin.script.parsing import parse_script

OFFLINE = ("--pitch", "offline")
EXTRACTOR = "exp/nnet3/extractor"


def lay_out(folder, files, changes):
    """Writes `files` with `changes`, in which None removes a file."""
    write_files(folder, {name: content for name, content in (files | changes).items() if content is not None})
    return folder / TDNN


@pytest.mark.parametrize(
    ("changes", "options", "words"),
    [
        ({}, (), ["--pitch offline", "--pitch online"]),
        (
            {"conf/pitch.conf": None, "conf/online_pitch.conf": None},
            (),
            ["43", "40", "pitch.conf", "--pitch"],
        ),
        ({"conf/mfcc_hires.conf": "--num-ceps=20"}, OFFLINE, ["expects 43", "gives 20", "--feature-config"]),
        ({"conf/fbank.conf": layouts.FBANK}, OFFLINE, ["mfcc_hires.conf", "fbank.conf", "--feature-config"]),
        (
            {"conf/mfcc_hires.conf": builders.HIRES + "--vtln-map=ark:x"},
            OFFLINE,
            ["mfcc_hires.conf", "--vtln-map"],
        ),
        ({f"{EXTRACTOR}/final.ie": None}, OFFLINE, ["final.ie", "--ivector-extractor"]),
        ({f"{EXTRACTOR}/final.dubm": None}, OFFLINE, ["final.dubm is missing"]),
        ({"exp/nnet3/other/final.ie": ""}, OFFLINE, ["nnet3/other", "--ivector-extractor"]),
        ({f"{TDNN}/final.ie.id": "a", f"{EXTRACTOR}/final.ie.id": "b"}, OFFLINE, ["final.ie.id"]),
        ({f"{TDNN}/phones.txt": phone_table("abc")}, OFFLINE, ["1 to 5", "lists 3", "--phones"]),
        ({f"{TDNN}/cmvn_opts": None}, OFFLINE, ["cmvn_opts is missing"]),
        ({f"{TDNN}/frame_subsampling_factor": None}, OFFLINE, ["frame_subsampling_factor"]),
        ({f"{TDNN}/den.fst": None}, (*OFFLINE, "--use-xent-output", "false"), ["den.fst"]),
        ({f"{TDNN}/den.fst": "not a graph"}, OFFLINE, ["cannot read den.fst"]),
        ({f"{TDNN}/final.mdl": "<TransitionModel>"}, (), ["not an nnet3 model"]),
        ({}, (*OFFLINE, "--tree-dir", "nowhere"), ["nowhere/final.mdl", "--tree-dir"]),
    ],
)
def test_what_cannot_be_known_is_asked_for_by_name(tmp_path, parts, changes, options, words):
    model = lay_out(tmp_path / "s5", layouts.aishell(parts), changes)
    message = refusal("import_am.sh", *options, model, tmp_path / "am")
    assert [word for word in words if word not in message] == [], message
    assert [path.name for path in tmp_path.iterdir()] == ["s5"]


def test_a_recipe_folder_is_answered_with_the_models_inside_it(tmp_path, parts):
    model = lay_out(tmp_path / "s5", layouts.aishell(parts), {})
    assert str(model) in refusal("import_am.sh", tmp_path / "s5", tmp_path / "am")


def test_an_extractor_of_another_size_is_refused_with_both_dimensions(tmp_path, parts, voices):
    model = lay_out(tmp_path / "s5", layouts.aishell(parts), {})
    builders.build_extractor(tmp_path / "other", voices / "wav.scp", ivector_dim=7)
    message = refusal(
        "import_am.sh", *OFFLINE, "--ivector-extractor", tmp_path / "other", model, tmp_path / "am"
    )
    assert "dimension 10" in message and "gives 7" in message


def test_alignments_on_another_tree_are_refused(tmp_path, parts):
    other = {
        "ali/final.mdl": (parts / "positions/final.mdl").read_bytes(),
        "ali/ali.1.gz": gzip.compress(b"a 1 2\n"),
    }
    model = lay_out(tmp_path / "s5", layouts.filterbank(parts), other)
    message = refusal("import_am.sh", "--tree-dir", tmp_path / "s5/ali", model, tmp_path / "am")
    assert "18 pdfs, against 10" in message


def test_a_model_in_this_recipes_exp_is_not_given_this_recipes_mfccs(tmp_path, parts):
    ours = {"conf/protocol.conf": "", "conf/mfcc.conf": (ROOT / "conf/mfcc.conf").read_text()}
    model = lay_out(tmp_path / "s5", layouts.filterbank(parts), ours | {"conf/fbank.conf": None})
    assert "features are unknown" in refusal("import_am.sh", model, tmp_path / "am")


def test_options_settle_a_model_that_is_only_a_network(tmp_path, parts):
    write_files(tmp_path / "s5", layouts.aishell(parts))
    bare = tmp_path / "far/away/bare"
    bare.parent.mkdir(parents=True)
    (tmp_path / "s5" / TDNN).rename(bare)
    (bare / "phones.txt").rename(tmp_path / "table")
    options = {
        "--feature-config": tmp_path / "s5/conf/mfcc_hires.conf",
        "--ivector-extractor": tmp_path / "s5" / EXTRACTOR,
        "--phones": tmp_path / "table",
    }
    info = import_am(bare, tmp_path / "am", *OFFLINE, *(word for pair in options.items() for word in pair))
    assert (info["kind"], info["output"], info["num_phones"]) == ("chain", "denominator", 5)


def test_an_import_is_repeatable_and_holds_no_path(tmp_path, parts):
    model = tmp_path / "private model, 王"
    write_files(model, layouts.online(parts) | {"card.md": "Trained on nothing."})
    import_am(model, tmp_path / "first", "--sources", tmp_path / "sources")
    import_am(model, tmp_path / "second")
    import_am(tmp_path / "first", tmp_path / "copy")
    files = contents(tmp_path / "first")
    assert files == contents(tmp_path / "second") == contents(tmp_path / "copy")
    assert (tmp_path / "copy/card.md").read_text() == "Trained on nothing."
    assert not any(
        word in content for content in files.values() for word in (b"someone", b"private", b"pytest")
    )
    sources = (tmp_path / "sources").read_text().splitlines()
    assert {
        f"{model}/{name}" for name in ("final.mdl", "conf/mfcc.conf", "ivector_extractor/final.ie")
    } < set(sources)


def test_a_folder_with_other_files_is_not_replaced(tmp_path, parts):
    model = lay_out(tmp_path, layouts.filterbank(parts), {"out/thesis.txt": "draft"})
    assert "holds files" in refusal("import_am.sh", model, tmp_path / "out")
    assert (tmp_path / "out/thesis.txt").exists()


def test_an_imported_model_cannot_make_kaldi_run_a_command(tmp_path, parts, voices):
    am, marker = tmp_path / "am", tmp_path / "ran"
    info = import_am(lay_out(tmp_path / "s5", layouts.filterbank(parts), {}), am)
    network = (am / "network.raw").read_bytes()
    line = f'component name=x type=FixedAffineComponent matrix="touch {marker} |"\n'.encode()
    (am / "network.raw").write_bytes(network.replace(b"input-node", line + b"input-node", 1))
    assert "header" in refusal("make_ppg.sh", voices, am, tmp_path / "ppg")

    (am / "network.raw").write_bytes(network)
    for name, value in (
        ("vtln-map", f"ark:touch {marker} |"),
        ("low-freq", f"20\n--vtln-map=ark:touch {marker} |"),
    ):
        settings = {"fbank": info["settings"]["fbank"] | {name: value}}
        (am / "info.json").write_text(json.dumps(info | {"settings": settings}))
        assert f"--{name}" in refusal("make_ppg.sh", voices, am, tmp_path / "ppg")
    assert not marker.exists()


def test_phones_with_the_same_pdfs_are_marked_and_shared_by_their_alignments(tmp_path, parts):
    # a1 and a2 (ids 2 and 3) get one pdf; each phone has a self-loop, then a forward transition.
    files = {"topo": builders.topology(5, False), "sets": "1\n2 3\n4\n5\n"}
    files["nnet.config"] = builders.network_config(40, 0, 4, chain=False)
    files["ali.1.gz"] = gzip.compress(b"u 3 3 3 3 3 4 6\n")
    write_files(tmp_path / "exp/ali", files)
    builders.kaldi(
        """gmm-init-mono --shared-phones=sets topo 1 final.mdl tree
        mkdir ../nnet; cp tree ../nnet
        nnet3-init nnet.config - | nnet3-am-init final.mdl - ../nnet/final.mdl""",
        tmp_path / "exp/ali",
    )
    files = {
        "conf/fbank.conf": layouts.FBANK,
        "exp/nnet/cmvn_opts": "",
        "exp/nnet/phones.txt": phone_table(layouts.PHONES),
    }
    write_files(tmp_path, files)
    info = import_am(tmp_path / "exp/nnet", tmp_path / "am")
    assert info["tied_phones"] == [["a1", "a2"]]
    assert "a1/a2" in info["notes"][0]
    # Six frames against one, and one more for each of the two transitions.
    np.testing.assert_allclose(
        np.load(tmp_path / "am/pdf_to_phone.npy")[1], [0, 8 / 11, 3 / 11, 0, 0], atol=1e-6
    )


def test_model_without_a_phone_table_gets_numbered_phones_and_says_so(tmp_path, parts):
    marks = ["nonword", *["begin", "end", "internal", "singleton"] * 2]
    files = layouts.vosk(parts) | {
        "graph/phones/word_boundary.int": "".join(
            f"{number} {mark}\n" for number, mark in enumerate(marks, 1)
        )
    }
    del files["graph/phones.txt"]
    write_files(tmp_path / "vosk", files)
    said = sh(ROOT / "local/import_am.sh", tmp_path / "vosk", tmp_path / "am").stderr
    assert "phones are numbered" in said
    phones = read_phones(tmp_path / "am/phones.txt")
    assert read_families(tmp_path / "am", phones) == {"sil": "pause", "2": "none", "6": "none"}
    with pytest.raises(UserError, match=r"only numbered.*--script none"):
        ScriptAligner(parse_script("你好"), phones)
