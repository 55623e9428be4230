"""A trained chain model on real speech, against what Kaldi's get_phone_post.sh gave."""

import shutil

import kaldiio
import numpy as np
import pytest
import soundfile

from tests.ppg.builders import kaldi
from tests.ppg.layouts import TDNN
from tests.ppg.running import assert_close, import_am, make_ppg


def expected(shared, name):
    return dict(kaldiio.load_ark(str(shared / f"aishell_chain/expected/{name}.ark")))


@pytest.fixture(scope="module")
def speech(tmp_path_factory, shared):
    folder = tmp_path_factory.mktemp("speech")
    keys = list(expected(shared, "xent"))
    for key in keys:
        soundfile.write(
            folder / f"{key}.wav", *soundfile.read(shared / f"unseen/wav/{key}.flac", dtype="int16")
        )
    (folder / "wav.scp").write_text("".join(f"{key} {folder}/{key}.wav\n" for key in keys))
    return folder


@pytest.mark.parametrize(("name", "options"), [("chain", ()), ("xent", ("--use-xent-output", "true"))])
def test_both_outputs_match_kaldis_in_every_frame(tmp_path, shared, speech, name, options):
    found = make_ppg(speech, shared / "aishell_chain" / TDNN, tmp_path, *options)
    # Kaldi's script rounds its shares to three decimals.
    assert_close(found, expected(shared, name), 0.001)
    assert "a3 a2" in (tmp_path / "tied_phones.txt").read_text().splitlines()


def test_without_alignments_each_source_of_shares_beats_an_even_split(tmp_path, shared, speech):
    shutil.copytree(shared / "aishell_chain", tmp_path / "s5", copy_function=shutil.copyfile)
    kaldi("chmod -R u+w s5; mv s5/exp/chain/tri6_7d_tree_sp aligned", tmp_path)
    model = tmp_path / "s5" / TDNN
    reference = np.concatenate(list(expected(shared, "chain").values())).argmax(axis=1)

    def changed_frames(even=False):
        import_am(model, tmp_path / "am")
        if even:
            uses = np.load(tmp_path / "am/pdf_to_phone.npy") > 0
            np.save(tmp_path / "am/pdf_to_phone.npy", np.float32(uses / uses.sum(axis=1, keepdims=True)))
        ppgs = make_ppg(speech, tmp_path / "am", tmp_path / "ppg")
        return np.mean(np.concatenate(list(ppgs.values())).argmax(axis=1) != reference)

    even, with_tree = changed_frames(even=True), changed_frames()
    (model / "tree").unlink()
    words_only = changed_frames()
    kaldi(
        f"""gzip -dc aligned/ali.*.gz | ali-to-phones aligned/final.mdl ark:- ark:- |
          chain-est-phone-lm ark:- s5/{TDNN}/phone_lm.fst""",
        tmp_path,
    )
    assert max(with_tree, changed_frames()) < 0.7 * even
    assert words_only < even
