"""A trained network as nnet3 text, with batch normalisation folded into the matrices."""

from collections.abc import Iterable

import torch
from torch import Tensor

from vcd_mandarin.training.features import NUM_MELS, NUM_PITCH, SUBSAMPLING
from vcd_mandarin.training.network import WIDTH, Block, Convolution, Dense, Network
from vcd_mandarin.training.units import UNITS


@torch.no_grad()
def nnet3_text(network: Network) -> str:
    """A raw nnet3 network whose `output` at input frame 3t is `network`'s output t."""
    graph = _Graph()
    spectral, height, step = "mels", NUM_MELS, 1
    for number, convolution in enumerate(network.convolutions, 1):
        assert isinstance(convolution, Convolution)
        spectral = graph.convolution(f"conv{number}", convolution, spectral, height, step)
        height, step = height // convolution.stride[1], step * convolution.stride[0]
    change = spectral
    for number, convolution in enumerate(network.refinement, 1):
        assert isinstance(convolution, Convolution)
        change = graph.convolution(f"refinement{number}", convolution, change, height, step)
    pitch = graph.dense("pitch", network.pitch, "pitch_features", step=1)
    x = graph.dense("merge", network.merge, f"Append(Sum({spectral}, {change}), {pitch})")
    for number, block in enumerate(network.blocks, 1):
        assert isinstance(block, Block)
        context = graph.dense(f"block{number}", block.context, x)
        change = graph.affine(f"block{number}.mix", block.mix.weight, torch.zeros(WIDTH), context)
        x = graph.add(f"block{number}.sum", "NoOp", f"<Dim> {WIDTH} <BackpropScale> 1", f"Sum({x}, {change})")
    x = graph.dense("head", network.head, x)
    x = graph.affine(
        "units", network.factors @ network.output.weight, network.factors @ network.output.bias, x
    )
    return graph.text(output=graph.nonlinearity("units.log_softmax", "LogSoftmax", len(UNITS), x))


def topology_text() -> str:
    """One state, and so one pdf, for each phone."""
    phones = " ".join(str(phone) for phone in range(1, len(UNITS) + 1))
    return (
        f"<Topology> <TopologyEntry> <ForPhones> {phones} </ForPhones>\n"
        "<State> 0 <PdfClass> 0 <Transition> 0 0.75 <Transition> 1 0.25 </State>\n"
        "<State> 1 </State> </TopologyEntry> </Topology>\n"
    )


class _Graph:
    """Each method adds nodes that read the descriptor `source`, and returns the last one's name."""

    def __init__(self) -> None:
        self.nodes = [
            f"input-node name=input dim={NUM_MELS + NUM_PITCH}",
            f"dim-range-node name=mels input-node=input dim-offset=0 dim={NUM_MELS}",
            f"dim-range-node name=pitch_features input-node=input dim-offset={NUM_MELS} dim={NUM_PITCH}",
        ]
        self.components: list[str] = []

    def add(self, name: str, kind: str, body: str, source: str) -> str:
        self.nodes.append(f"component-node name={name} component={name} input={source}")
        self.components.append(f"<ComponentName> {name} <{kind}Component> {body} </{kind}Component>")
        return name

    def nonlinearity(self, name: str, kind: str, dim: int, source: str) -> str:
        return self.add(name, kind, f"<Dim> {dim} <ValueAvg> [ ] <DerivAvg> [ ] <Count> 0", source)

    def affine(self, name: str, weight: Tensor, bias: Tensor, source: str) -> str:
        return self.add(name, "FixedAffine", _parameters(weight, bias), source)

    def dense(self, name: str, layer: Dense, source: str, step: int = SUBSAMPLING) -> str:
        """`step` is the number of input frames between two frames of `source`."""
        if len(layer.offsets) > 1:
            source = f"Append({', '.join(f'Offset({source}, {offset * step})' for offset in layer.offsets)})"
        affine = self.affine(f"{name}.affine", *_folded(layer), source)
        return self.nonlinearity(f"{name}.relu", "RectifiedLinear", layer.linear.out_features, affine)

    def convolution(self, name: str, layer: Convolution, source: str, height: int, step: int) -> str:
        taps = range(-(layer.size // 2), layer.size // 2 + 1)
        filters, height_out = layer.linear.out_features, height // layer.stride[1]
        body = (
            f"<LearningRate> 0 <Model> <ConvolutionModel> <NumFiltersIn> {layer.inputs} "
            f"<NumFiltersOut> {filters} <HeightIn> {height} <HeightOut> {height_out} "
            f"<HeightSubsampleOut> {layer.stride[1]} "
            f"<Offsets> [ {' '.join(f'{time * step},{band}' for time in taps for band in taps)} ] "
            f"<RequiredTimeOffsets> [ {' '.join(str(time * step) for time in taps)} ] </ConvolutionModel> "
            f"{_parameters(*_folded(layer))} <MaxMemoryMb> 200 <UseNaturalGradient> F "
            "<NumMinibatchesHistory> 4 <AlphaInOut> 4 4 <RankInOut> 1 1"
        )
        convolved = self.add(f"{name}.conv", "TimeHeightConvolution", body, source)
        return self.nonlinearity(f"{name}.relu", "RectifiedLinear", filters * height_out, convolved)

    def text(self, output: str) -> str:
        nodes = [*self.nodes, f"output-node name=output input={output} objective=linear"]
        count = f"<NumComponents> {len(self.components)}"
        return "\n".join(["<Nnet3> ", *nodes, "", count, *self.components, "</Nnet3>\n"])


def _folded(layer: Dense | Convolution) -> tuple[Tensor, Tensor]:
    norm = layer.norm
    assert norm.running_mean is not None and norm.running_var is not None
    scale = norm.weight / torch.sqrt(norm.running_var + norm.eps)
    return layer.linear.weight * scale[:, None], norm.bias - scale * norm.running_mean


def _parameters(weight: Tensor, bias: Tensor) -> str:
    rows = "\n".join(map(_numbers, weight.tolist()))
    return f"<LinearParams> [\n{rows} ]\n<BiasParams> [ {_numbers(bias.tolist())} ]\n"


def _numbers(values: Iterable[float]) -> str:
    return " ".join(f"{value:.7g}" for value in values)
