"""The user's own features, and a pretrained encoder."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from vcd_mandarin.encoder.identity import NUM_LAYERS, Identity, read_identity
from vcd_mandarin.errors import UserError
from vcd_mandarin.own_features.option import parse_features
from vcd_mandarin.tables import write_text

if TYPE_CHECKING:
    from vcd_mandarin.own_features.matching import FeatureSet


def import_encoder(
    model: str, out: Path, *, needed_by: Path | None = None, sources: Path | None = None
) -> None:
    """Writes the layers that are used of MODEL, a hub name or a folder, to OUT. Jobs then need no network.

    With --needed-by SAVED_MODEL, other weights than that was trained on are refused.
    --sources gets the path of every input file.
    """
    from vcd_mandarin.encoder.network import Network

    network, is_folder = Network(model), Path(model).is_dir()
    found = Identity("" if is_folder else model, network.architecture, NUM_LAYERS, network.digest())
    if needed_by and (needed := read_identity(needed_by)) and needed.digest != found.digest:
        raise UserError(
            f"the model was trained with the encoder {needed}, and {model} has other weights "
            f"({found.digest[:12]}); give the right ones with --encoder"
        )
    network.save(out)
    found.write(out)
    _list_sources(sources, Path(model).iterdir() if is_folder else ())


def find_encoder(model: Path) -> None:
    """Prints where the encoder of a saved MODEL is: in its run, if it still lies there, or on the hub."""
    needed, in_run = read_identity(model), model.resolve().parent / "encoder"
    if not needed:
        return
    if needed == read_identity(in_run):
        print(in_run)
    elif needed.hub_name:
        print(needed.hub_name)
    else:
        raise UserError(f"the model needs the encoder {needed}; give its folder with --encoder")


def check_features(
    features: str, data_dir: Path, *, from_dir: Path = Path(), sources: Path | None = None
) -> None:
    """Checks that each set of FEATURES (NAME=FILE[,NAME=FILE]) has one usable row for each recording.

    Relative paths in an scp file are taken from --from-dir. --sources gets the path of every input file.
    """
    for name, found in _feature_sets(features, data_dir, from_dir, sources):
        kind = f"in frames, about {found.rate:.0f} a second" if found.rate else "as they are"
        print(
            f"features:{name}: {len(found.columns)} columns for {len(found.items)} recordings, {kind}.",
            *found.notes,
        )


def pool_features(
    features: str,
    data_dir: Path,
    aligned_dir: Path,
    out: Path,
    *,
    from_dir: Path = Path(),
    sources: Path | None = None,
) -> None:
    """Writes each set of FEATURES to OUT under the run's own ids, with any frames pooled by phoneme."""
    from vcd_mandarin.dataset.storage import save_own_features
    from vcd_mandarin.own_features import pooling

    sets = _feature_sets(features, data_dir, from_dir, sources)
    save_own_features(
        out,
        {
            name: (list(found.items), pooling.pool_features(found, data_dir, aligned_dir))
            for name, found in sets
        },
    )


def _feature_sets(
    features: str, data_dir: Path, from_dir: Path, sources: Path | None
) -> Iterator[tuple[str, "FeatureSet"]]:
    from vcd_mandarin.own_features.matching import match_features
    from vcd_mandarin.own_features.sources import read_source

    files = []
    for name, path in parse_features(features).items():
        source = read_source(path, from_dir)
        files += source.files
        yield name, match_features(path, source, data_dir)
    _list_sources(sources, files)


def _list_sources(sources: Path | None, files: Iterable[Path]) -> None:
    if sources:
        write_text(sources, "".join(f"{file.absolute()}\n" for file in files))
