"""Small Kaldi models with random weights, made by Kaldi's own programs."""

import kaldiio
import numpy as np
import soundfile

from tests.helpers import sh

HIRES = (
    "--use-energy=false\n--num-mel-bins=40\n--num-ceps=40  # all of them\n--low-freq=40\n--high-freq=-200\n"
)
ONLINE_PITCH = "--simulate-first-pass-online=true\n--normalization-right-context=25\n--frames-per-chunk=10\n"
AISHELL_SPLICES = [(-1, 0, 1), (-1, 0, 1), (-3, 0, 3), (-3, 0, 3), (-3, 0, 3), (0,)]

_PLAIN_STATE = "<State> 0 <PdfClass> 0"
_CHAIN_STATE = "<State> 0 <ForwardPdfClass> 0 <SelfLoopPdfClass> 1"


def kaldi(commands, cwd):
    return sh("bash", "-euo", "pipefail", "-c", commands, cwd=cwd).stdout


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def phone_table(phones):
    return "".join(f"{name} {index}\n" for index, name in enumerate(["<eps>", *phones, "#0", "#1"]))


def topology(num_phones, chain):
    ids = " ".join(str(n + 1) for n in range(num_phones))
    return (
        f"<Topology> <TopologyEntry> <ForPhones> {ids} </ForPhones> "
        f"{_CHAIN_STATE if chain else _PLAIN_STATE} <Transition> 0 0.5 <Transition> 1 0.5 </State> "
        "<State> 1 </State> </TopologyEntry> </Topology>\n"
    )


def write_voice(path, seconds, seed, rate=16000):
    """A gliding, pulsing tone with harmonics, in noise."""
    random = np.random.default_rng(seed)
    time = np.arange(round(seconds * rate)) / rate
    phase = 2 * np.pi * np.cumsum(150 + 50 * np.sin(5 * time + seed)) / rate
    voice = sum(np.sin(k * phase) * (1 + np.sin((3 + k) * time + k * seed)) / k for k in range(1, 20))
    soundfile.write(path, 0.05 * voice + 0.003 * random.normal(size=len(time)), rate, "PCM_16")


def _layer(name, kind, source):
    return [
        f"component name={name} type={kind}",
        f"component-node name={name} component={name} input={source}",
    ]


def _affine(name, source, inputs, outputs, stddev=None):
    sizes = f"input-dim={inputs} output-dim={outputs} bias-stddev=0.1 param-stddev={stddev or inputs**-0.5}"
    return _layer(name, f"NaturalGradientAffineComponent {sizes}", source)


def network_config(
    input_dim, ivector_dim, pdfs, *, chain, width=16, splices=AISHELL_SPLICES[1:3], extra=None
):
    """A TDNN. `extra` adds a "factored" layer with dropout and a bypass, or a "recurrent" one."""
    lines = [f"input-node name=input dim={input_dim}"]
    parts = ["Offset(input, -1)", "input", "Offset(input, 1)"]
    if ivector_dim:
        lines.append(f"input-node name=ivector dim={ivector_dim}")
        parts.append("Scale(5, ReplaceIndex(ivector, t, 0))")
    lines += _affine("affine0", f"Append({', '.join(parts)})", 3 * input_dim + ivector_dim, width, 0.01)
    lines += _layer("relu0", f"RectifiedLinearComponent dim={width}", "affine0")
    last = "relu0"
    for number, offsets in enumerate(splices, start=1):
        spliced = ", ".join(f"Offset({last}, {offset})" for offset in offsets)
        inputs, last = len(offsets) * width, f"relu{number}"
        lines += _affine(f"affine{number}", f"Append({spliced})", inputs, width, (2 / inputs) ** 0.5)
        lines += _layer(last, f"RectifiedLinearComponent dim={width}", f"affine{number}")
    if extra == "factored":
        lines += _layer(
            "tdnnf", f"TdnnComponent input-dim={width} output-dim={width} time-offsets=-3,0", last
        )
        lines += _layer("dropout", f"GeneralDropoutComponent dim={width} dropout-proportion=0.3", "tdnnf")
        lines += _layer("top", f"NoOpComponent dim={width}", f"Sum(Scale(0.66, {last}), dropout)")
    elif extra == "recurrent":
        lines += _affine("loop", f"Append({last}, IfDefined(Offset(top, -3)))", 2 * width, width)
        lines += _layer("top", f"TanhComponent dim={width}", "loop")
    top = "top" if extra else last
    if chain:
        lines += [*_affine("chain", top, width, pdfs, 2 / width**0.5), "output-node name=output input=chain"]
    lines += _affine("xent", top, width, pdfs, 2 / width**0.5)
    lines += _layer("softmax", f"LogSoftmaxComponent dim={pdfs}", "xent")
    return "\n".join([*lines, f"output-node name={'output-xent' if chain else 'output'} input=softmax", ""])


def build_model(path, num_phones, input_dim, ivector_dim=0, *, chain, extra=None):
    """A monophone model at `path`: each phone has one pdf, or two in a chain model, in the phones' order."""
    config = network_config(input_dim, ivector_dim, num_phones * (1 + chain), chain=chain, extra=extra)
    write_files(path.parent, {"topo": topology(num_phones, chain), "nnet.config": config})
    kaldi(
        f"""gmm-init-mono topo 1 mono.mdl tree
        nnet3-init nnet.config - | nnet3-am-init mono.mdl - {path.name}
        rm topo nnet.config mono.mdl""",
        path.parent,
    )


def build_den_fst(folder, sentences):
    """den.fst for the tree and final.mdl in `folder`, from lists of phone ids."""
    lines = (f"s{number} {' '.join(map(str, phones))}\n" for number, phones in enumerate(sentences))
    write_files(folder, {"sentences": "".join(lines)})
    kaldi(
        """chain-est-phone-lm --num-extra-lm-states=2000 ark:sentences lm.fst
        chain-make-den-fst tree final.mdl lm.fst den.fst /dev/null
        rm sentences lm.fst""",
        folder,
    )


def build_extractor(folder, wav_scp, ivector_dim, gaussians=4):
    """An extractor for the features of HIRES, laid out as train_ivector_extractor.sh leaves one."""
    files = {"splice_opts": "--left-context=3 --right-context=3\n", "online_cmvn.conf": "# defaults\n"}
    write_files(folder, files | {"mfcc.conf": HIRES, "wav.scp": wav_scp.read_text()})
    lda = np.random.default_rng(0).normal(scale=0.005, size=(40, 281)).astype(np.float32)
    kaldiio.save_mat(str(folder / "final.mat"), lda)
    kaldi(
        f"""compute-mfcc-feats --config=mfcc.conf scp:wav.scp ark:mfcc.ark
        compute-cmvn-stats ark:mfcc.ark global_cmvn.stats
        apply-cmvn-online global_cmvn.stats ark:mfcc.ark ark:- | splice-feats $(cat splice_opts) ark:- ark:- |
          transform-feats final.mat ark:- ark:- |
          gmm-global-init-from-feats --num-gauss={gaussians} --num-iters=4 --num-threads=1 ark:- final.dubm
        gmm-global-to-fgmm final.dubm - |
          ivector-extractor-init --ivector-dim={ivector_dim} --use-weights=false - final.ie
        rm mfcc.ark mfcc.conf wav.scp""",
        folder,
    )
