"""What the pipeline needs to know about an nnet3 network."""

import mmap
import re
from dataclasses import dataclass
from pathlib import Path

from vcd_mandarin.errors import UserError

_NODE_LINES = re.compile(rb"Nnet3> \r?\n(?:(?:input|component|dim-range|output)-node [^\n]*\n)+\r?\n")


def check_network_file(path: Path) -> None:
    """Refuse a file that is no nnet3 model, or whose header does more than connect nodes.

    Kaldi reads the header as a config, in which a component line can name a command to run.
    """
    starts = []
    if path.stat().st_size:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            # Kaldi also accepts the opening tag without its "<".
            tags = (match.start() for match in re.finditer(b"Nnet3>", content))
            starts = [start for start in tags if content[start - 2 : start] != b"</"]
            if not all(_NODE_LINES.match(content, start) for start in starts):
                raise UserError(
                    f"{path} has lines in its header that Kaldi does not write, so it is not used"
                )
    if not starts:
        raise UserError(
            f"{path} is not an nnet3 model. GMM, nnet1 and nnet2 models give no posteriorgrams here"
        )


@dataclass(frozen=True)
class Network:
    input_dim: int
    ivector_dim: int  # 0 without i-vectors
    num_pdfs: int
    left_context: int
    right_context: int
    modulus: int
    outputs: dict[str, bool]  # whether each output is a log-posterior
    looks_back: bool  # recurrent, forwards in time
    looks_ahead: bool  # recurrent, backwards in time
    has_fixed_context: bool  # the context alone decides a frame's output, whatever the chunk

    @property
    def is_chain(self) -> bool:
        return "output-xent" in self.outputs or not self.outputs["output"]


def parse_network(info: str) -> Network:
    """Read what nnet3-am-info prints."""
    sizes = {name: int(value) for name, value in re.findall(r"^([\w-]+): (-?\d+)$", info, re.M)}
    types = dict(re.findall(r"^component name=(\S+) type=(\w+)", info, re.M))
    components = dict(re.findall(r"^component-node name=(\S+) component=(\S+)", info, re.M))
    log_softmax_nodes = {node for node, name in components.items() if types[name] == "LogSoftmaxComponent"}
    outputs = {
        name: not log_softmax_nodes.isdisjoint(re.split(r"[(), ]+", source))
        for name, source in re.findall(r"^output-node name=(\S+) input=(.*?) dim=", info, re.M)
    }
    # An optional frame at an offset is how nnet3 writes a recurrence.
    delays = [int(delay) for delay in re.findall(r"IfDefined\(Offset\([^(),]+, (-?\d+)", info)]
    has_ivector = sizes["ivector-dim"] > 0
    return Network(
        input_dim=sizes["input-dim"],
        ivector_dim=max(sizes["ivector-dim"], 0),
        num_pdfs=sizes["num-pdfs"],
        left_context=sizes["left-context"],
        right_context=sizes["right-context"],
        modulus=sizes["modulus"],
        outputs=outputs,
        looks_back=any(delay < 0 for delay in delays),
        looks_ahead=any(delay > 0 for delay in delays),
        has_fixed_context=not (has_ivector or re.search("IfDefined|Failover|ReplaceIndex|Statistics", info)),
    )
