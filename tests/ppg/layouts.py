"""The files of each model layout, by name, made from the `parts` fixture."""

from tests.ppg.builders import HIRES, ONLINE_PITCH, phone_table

PHONES = ["sil", "a1", "a2", "b", "zh"]
POSITION_PHONES = ["SIL", *(f"{name}_{mark}" for name in ("a1", "b") for mark in "BEIS")]
FBANK = "--num-mel-bins=40\n--window-type=hamming\n"
TDNN = "exp/chain/tdnn_1a_sp"


def _copies(folder, into, names=None):
    return {
        f"{into}/{path.name}": path.read_bytes()
        for path in folder.iterdir()
        if path.name in (names or [path.name])
    }


def aishell(parts, network="pitch"):
    """egs/aishell/s5 after training, with both pitch configs and the GMM stages' mfcc.conf."""
    return {
        **_copies(parts / network, TDNN),
        **_copies(parts / "extractor", "exp/nnet3/extractor"),
        **({} if network == "plain" else {f"{TDNN}/frame_subsampling_factor": "3\n"}),
        f"{TDNN}/phones.txt": phone_table(PHONES),
        f"{TDNN}/cmvn_opts": "--norm-means=false --norm-vars=false\n",
        "conf/mfcc.conf": "--use-energy=false\n",
        "conf/mfcc_hires.conf": HIRES,
        "conf/pitch.conf": "--sample-frequency=16000\n",
        "conf/online_pitch.conf": ONLINE_PITCH,
    }


def online(parts):
    """What prepare_online_decoding.sh --add-pitch true wrote on another machine."""
    old = "/home/someone/s5/exp/chain/tdnn_online"
    ivector = {
        "splice-config": "conf/splice.conf",
        "cmvn-config": "conf/online_cmvn.conf",
        "lda-matrix": "ivector_extractor/final.mat",
        "global-cmvn-stats": "ivector_extractor/global_cmvn.stats",
        "diag-ubm": "ivector_extractor/final.dubm",
        "ivector-extractor": "ivector_extractor/final.ie",
    }
    return {
        **_copies(parts / "pitch", ".", ["final.mdl", "tree"]),
        **_copies(parts / "extractor", "ivector_extractor"),
        "phones.txt": phone_table(PHONES),
        "conf/online.conf": f"--feature-type=mfcc\n--mfcc-config={old}/conf/mfcc.conf\n--add-pitch=true\n"
        f"--ivector-extraction-config={old}/conf/ivector_extractor.conf\n--frame-subsampling-factor=3\n"
        f"--online-pitch-config={old}/conf/online_pitch.conf\n--endpoint.silence-phones=1\n",
        "conf/ivector_extractor.conf": "".join(f"--{name}={old}/{path}\n" for name, path in ivector.items())
        + "--max-count=100\n--max-remembered-frames=1000\n--ivector-period=20\n",
        "conf/mfcc.conf": HIRES,
        "conf/online_pitch.conf": ONLINE_PITCH,
        "conf/splice.conf": "--left-context=3\n--right-context=3\n",
        "conf/online_cmvn.conf": "",
    }


def vosk(parts):
    extractor = ["final.mat", "final.dubm", "final.ie", "global_cmvn.stats", "online_cmvn.conf"]
    return {
        **_copies(parts / "positions", "am", ["final.mdl"]),
        **_copies(parts / "extractor", "ivector", extractor),
        "ivector/splice.conf": "--left-context=3\n--right-context=3\n",
        "graph/phones.txt": phone_table(POSITION_PHONES),
        "conf/mfcc.conf": HIRES + "--allow-downsample=true\n",
        "conf/model.conf": "--beam=10.0\n--frame-subsampling-factor=3\n--endpoint.silence-phones=1\n",
    }


def filterbank(parts):
    """Filterbanks and no i-vector, like CVTE's model."""
    return {
        **_copies(parts / "no_ivector", TDNN),
        f"{TDNN}/graph/phones.txt": phone_table(PHONES),
        f"{TDNN}/frame_subsampling_factor": "3\n",
        f"{TDNN}/cmvn_opts": "--norm-means=true --norm-vars=false\n",
        "conf/fbank.conf": FBANK,
        "conf/mfcc.conf": "--use-energy=false\n",
    }
