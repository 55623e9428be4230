"""Gives each recording of a study its one row of a feature set, and checks what the rows hold."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vcd_mandarin.arrays import Floats
from vcd_mandarin.cohort.file_index import AmbiguousName, FileIndex
from vcd_mandarin.cohort.grid import Number
from vcd_mandarin.cohort.words import counted, quoted
from vcd_mandarin.dataset.manifest import read_cases, read_manifest
from vcd_mandarin.errors import UserError, raise_problems
from vcd_mandarin.own_features.sources import Item, Source
from vcd_mandarin.tables import read_tsv

_SLOWEST_RATE, _FASTEST_RATE = 10, 1100  # frames a second
# An analysis window loses a few frames at the ends, and so also biases the rate that is worked out.
_SLACK_SECONDS, _SLACK_FRAMES, _SLACK_SHARE = 0.06, 2, 0.03
_MAX_LISTED = 30


@dataclass(frozen=True)
class FeatureSet:
    items: dict[str, Item]  # by utterance
    columns: tuple[str, ...]
    rate: float  # frames a second; 0 if each recording has one vector
    notes: list[str]

    def read(self, utterance: str) -> Floats:
        """(frames, columns), with one row for a vector."""
        return _matrix(self.items[utterance])


def match_features(path: Path, source: Source, data_dir: Path) -> FeatureSet:
    """Raises UserError with the names of all recordings whose row is missing, doubled or unusable."""
    keys = {row["utterance"]: row for row in read_tsv(data_dir / "key.tsv")}
    # A Kaldi user knows a recording by its id, and others by its file.
    names = {key: row["file" if row["place"].startswith("row ") else "place"] for key, row in keys.items()}
    excluded = [row["file"] for row in read_tsv(data_dir / "excluded.tsv")]
    items, unused, problems = _assign(source.items, keys, names, excluded)

    manifest = read_manifest(data_dir)
    tasks = {row["task"] for row in manifest if row["utterance"] in items}
    for case in read_cases(data_dir):
        # A set may be of one task alone, as long as every case has that task.
        needed = [row for row in case if row["task"] in tasks] or case
        problems += [
            f'no row for "{names[row["utterance"]]}"' for row in needed if row["utterance"] not in items
        ]
    if problems and unused:
        problems.insert(0, f"{counted(len(unused), 'row')} fit no recording, such as {quoted(unused[:3])}")

    shapes = {}
    for utterance, item in items.items():
        try:
            shapes[utterance] = _matrix(item).shape
        except ValueError as error:
            problems.append(f'{item.place}: "{item.key}" {error}')
    _stop_on(path, problems)

    seconds = {row["utterance"]: float(row["duration"]) for row in manifest}
    width = Counter(shape[1] for shape in shapes.values()).most_common(1)[0][0]
    has_frames = any(shape[0] > 1 for shape in shapes.values())
    rate = float(np.median([shapes[key][0] / seconds[key] for key in shapes])) if has_frames else 0
    _stop_on(path, list(_odd_shapes(items, shapes, seconds, width, rate)))
    notes = [f"{counted(len(unused), 'row')} for other recordings: {quoted(unused, 3)}."] if unused else []
    columns = source.columns or tuple(map(str, range(width)))
    return FeatureSet(dict(sorted(items.items())), columns, rate, source.notes + notes)


def _assign(
    rows: list[Item], keys: Mapping[str, Mapping[str, str]], names: Mapping[str, str], excluded: list[str]
) -> tuple[dict[str, Item], list[str], list[str]]:
    """The row of each utterance, the keys that fit none, and the problems."""
    by_id = {name: [key] for key, name in names.items() if name != keys[key]["file"]}
    by_file = defaultdict(list)
    for utterance, row in keys.items():
        by_file[row["file"]].append(utterance)
        by_file[f"{utterance}.wav"].append(utterance)  # the run's own copy
    index = FileIndex(list(dict.fromkeys([*by_file, *excluded])))

    items: dict[str, Item] = {}
    unused, problems = [], []
    for item in rows:
        try:
            found = by_id.get(item.key) or by_file[index.find(item.key, isinstance(item.key, Number)) or ""]
        except AmbiguousName as error:
            problems.append(f'{item.place}: "{item.key}" {error}')
            continue
        if not found:
            unused.append(item.key)
        elif len(found) > 1:
            problems.append(
                f'{item.place}: "{item.key}" holds {len(found)} recordings of the study; '
                "measure the files in the run's data/<name>/wav instead, and list those"
            )
        elif (earlier := items.setdefault(found[0], item)) is not item:
            problems.append(f'{item.place}: "{item.key}" is also in {earlier.place}; keep one')
    return items, unused, problems


def _matrix(item: Item) -> Floats:
    with np.errstate(over="ignore"):
        values = np.atleast_2d(item.read()).astype(np.float32)
    if not values.size:
        raise ValueError("is empty")
    if np.isinf(values).any():
        raise ValueError("holds an infinite value; write a number or nothing")
    return values


def _odd_shapes(
    items: Mapping[str, Item],
    shapes: Mapping[str, tuple[int, ...]],
    seconds: Mapping[str, float],
    width: int,
    rate: float,
) -> Iterator[str]:
    if rate and not _SLOWEST_RATE <= rate <= _FASTEST_RATE:
        yield (
            f"its matrices have about {rate:.3g} rows a second, which are no frames that could be pooled by "
            f"phoneme ({_SLOWEST_RATE} to 1000 a second); give one vector for each recording"
        )
        return
    for key, (frames, columns) in shapes.items():
        subject = f'{items[key].place}: "{items[key].key}"'
        if columns != width:
            yield f"{subject} has {columns} columns, and most have {width}"
        elif rate and abs(frames / rate - seconds[key]) > (
            _SLACK_SECONDS + _SLACK_FRAMES / rate + _SLACK_SHARE * seconds[key]
        ):
            yield (
                f"{subject} has {frames} frames for {seconds[key]:.2f} s, and most have {rate:.0f} a second; "
                "frames must cover the recording, with none dropped or added"
            )


def _stop_on(path: Path, problems: list[str]) -> None:
    if len(problems) > _MAX_LISTED:
        raise UserError(
            "\n  ".join([f"{path} has {len(problems)} problems, such as:", *problems[:_MAX_LISTED]])
        )
    raise_problems(path, problems)
