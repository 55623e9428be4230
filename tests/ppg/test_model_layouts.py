"""Each layout gives what Kaldi's programs give when they are called by hand with the model's settings."""

import kaldiio
import numpy as np
import pytest

from tests.ppg import builders, layouts
from tests.ppg.builders import kaldi, write_files
from tests.ppg.layouts import TDNN
from tests.ppg.running import assert_close, make_ppg

MFCC = "compute-mfcc-feats --config=hires.conf --dither=0 scp:wav.scp ark:-"
FBANK = "compute-fbank-feats --config=fbank.conf --dither=0 scp:wav.scp ark:-"
OFFLINE_PITCH = (
    "compute-kaldi-pitch-feats scp:wav.scp ark:- | "
    "process-kaldi-pitch-feats --delta-pitch-noise-stddev=0 ark:- ark:-"
)
ONLINE_PITCH = (
    "compute-and-process-kaldi-pitch-feats --config=online_pitch.conf "
    "--delta-pitch-noise-stddev=0 scp:wav.scp ark:-"
)
XENT = (
    "nnet3-copy --edits='remove-output-nodes name=output; rename-node old-name=output-xent new-name=output' "
    "final.mdl xent.raw; nnet3-compute --apply-exp --frame-subsampling-factor=3 $options xent.raw"
)
DENOMINATOR = "nnet3-chain-compute-post --use-gpu=no --frame-subsampling-factor=3 $options final.mdl den.fst"
PLAIN = "nnet3-compute --apply-exp $options final.mdl"
TWO_PDFS_EACH = np.repeat(np.eye(5), 2, axis=0)


def with_pitch(pitch):
    return f'{MFCC} | paste-feats --length-tolerance=2 ark:- "ark:{pitch} |" ark:-'


@pytest.fixture
def by_hand(tmp_path_factory, parts, voices):
    def compute(network, features, compute_output, pdf_to_phone, *, period=10, max_count=0):
        folder = tmp_path_factory.mktemp("by_hand")
        configs = {
            "hires.conf": builders.HIRES,
            "fbank.conf": layouts.FBANK,
            "online_pitch.conf": builders.ONLINE_PITCH,
        }
        write_files(folder, configs | {"splice.conf": "--left-context=3\n--right-context=3\n"})
        ivectors = f"""awk '{{ print $1, $1 }}' wav.scp >spk2utt
            ivector-extract-online2 --splice-config=splice.conf --cmvn-config=online_cmvn.conf \\
              --lda-matrix=final.mat \\
              --global-cmvn-stats=global_cmvn.stats --diag-ubm=final.dubm --ivector-extractor=final.ie \\
              --ivector-period={period} --max-count={max_count} ark:spk2utt ark:feats.ark ark:ivectors.ark
            options='--online-ivectors=ark:ivectors.ark --online-ivector-period={period}'"""
        kaldi(
            f"""ln -s {parts / network}/* {parts}/extractor/* {voices}/wav.scp .
            {features} >feats.ark
            {ivectors if period else "options="}
            {compute_output} ark:feats.ark ark:output.ark""",
            folder,
        )
        return {key: value @ pdf_to_phone for key, value in kaldiio.load_ark(str(folder / "output.ark"))}

    return compute


@pytest.fixture
def ours(tmp_path, voices):
    def compute(files, model, *options):
        write_files(tmp_path / "s5", files)
        return make_ppg(voices, tmp_path / "s5" / model, tmp_path / "ppg", *options)

    return compute


def test_a_chain_model_with_den_fst_gives_forward_backward_posteriors(ours, by_hand, parts, tmp_path):
    expected = by_hand("pitch", with_pitch(OFFLINE_PITCH), DENOMINATOR, TWO_PDFS_EACH)
    assert_close(ours(layouts.aishell(parts), TDNN, "--pitch", "offline"), expected, 1e-4)
    assert (tmp_path / "ppg/frame_shift").read_text() == "0.03\n"


def test_online_pitch_and_the_xent_output_are_used_when_asked_for(ours, by_hand, parts):
    expected = by_hand("pitch", with_pitch(ONLINE_PITCH), XENT, TWO_PDFS_EACH)
    found = ours(layouts.aishell(parts), TDNN, "--pitch", "online", "--use-xent-output", "true")
    assert_close(found, expected, 1e-5)
    with_offline_pitch = by_hand("pitch", with_pitch(OFFLINE_PITCH), XENT, TWO_PDFS_EACH)
    assert np.abs(found["short"] - with_offline_pitch["short"][: len(found["short"])]).max() > 1e-4


def test_a_plain_nnet3_model_gives_its_own_output_every_10_ms(ours, by_hand, parts, tmp_path):
    files = layouts.aishell(parts, "plain")
    del files["conf/online_pitch.conf"]
    # A decoy of the right dimension.
    files["conf/mfcc.conf"] = "--num-mel-bins=40\n--num-ceps=40\n"
    assert_close(ours(files, TDNN), by_hand("plain", with_pitch(OFFLINE_PITCH), PLAIN, np.eye(5)), 1e-5)
    assert (tmp_path / "ppg/frame_shift").read_text() == "0.01\n"


def test_an_online_folder_with_stale_paths_keeps_its_own_ivector_settings(ours, by_hand, parts):
    expected = by_hand("pitch", with_pitch(ONLINE_PITCH), XENT, TWO_PDFS_EACH, period=20, max_count=100)
    assert_close(ours(layouts.online(parts), "."), expected, 1e-5)


def test_a_vosk_model_has_its_word_positions_merged(ours, by_hand, parts, tmp_path):
    expected = by_hand("positions", MFCC, XENT, np.repeat(np.eye(3), [2, 8, 8], axis=0))
    assert_close(ours(layouts.vosk(parts), "."), expected, 1e-5)
    assert (tmp_path / "ppg/phones.txt").read_text() == "<eps> 0\nSIL 1\na1 2\nb 3\n"


def test_filterbanks_are_normalised_per_recording(ours, by_hand, parts):
    features = f"{FBANK} >raw.ark; compute-cmvn-stats ark:raw.ark ark:- | apply-cmvn ark:- ark:raw.ark ark:-"
    expected = by_hand("no_ivector", features, XENT, TWO_PDFS_EACH, period=0)
    assert_close(ours(layouts.filterbank(parts), TDNN), expected, 1e-5)


def test_online_cmvn_is_applied_where_the_model_is_marked_for_it(ours, by_hand, parts):
    files = layouts.filterbank(parts) | {
        f"{TDNN}/online_cmvn": "",
        f"{TDNN}/cmvn_opts": "--config conf/online_cmvn.conf\n",
        f"{TDNN}/global_cmvn.stats": (parts / "extractor/global_cmvn.stats").read_bytes(),
        "conf/online_cmvn.conf": "--global-frames=50\n",
    }
    features = f"{FBANK} | apply-cmvn-online --global-frames=50 global_cmvn.stats ark:- ark:-"
    assert_close(ours(files, TDNN), by_hand("no_ivector", features, XENT, TWO_PDFS_EACH, period=0), 1e-5)


def test_a_recurrent_model_is_given_extra_context(ours, by_hand, parts):
    builders.build_model(parts / "recurrent/final.mdl", 5, 40, chain=True, extra="recurrent")
    files = layouts.filterbank(parts) | {
        f"{TDNN}/final.mdl": (parts / "recurrent/final.mdl").read_bytes(),
        f"{TDNN}/cmvn_opts": "--norm-means=false",
    }
    compute = XENT.replace("$options", "--frames-per-chunk=150 --extra-left-context=50")
    assert_close(ours(files, TDNN), by_hand("recurrent", FBANK, compute, TWO_PDFS_EACH, period=0), 1e-5)
