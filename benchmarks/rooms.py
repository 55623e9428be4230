"""Deals healthy speakers into classes that differ only in how they were recorded.

    . ./path.sh && python -m benchmarks.rooms WORK_DIR

An honest score is 50%, and the voice should never be credited. For each condition, run.sh takes one such
cohort through stage 3, which learns from its degraded copies as in any study. A second run gives each
speaker the other condition, so that the classes can be dealt again and again without more audio.

Then come men against women, with no sex column, whose voices do differ and should be credited.
The speakers are the set-aside third's, or with --development 140 of the others. The run can resume.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import conditions
from benchmarks.measure import print_header, print_row
from benchmarks.svd import SVD, is_set_aside, read_sheet, run_recipe, write_sheet
from vcd_mandarin import api
from vcd_mandarin.evaluation.group import Group
from vcd_mandarin.evaluation.settings import ValidateSettings
from vcd_mandarin.protocol.plan import outer_folds, ranked_phonemes
from vcd_mandarin.protocol.scores import ABSENT, GroupScores
from vcd_mandarin.protocol.settings import ProtocolSettings
from vcd_mandarin.settings import load_settings
from vcd_mandarin.tables import read_tsv, write_text

KINDS = ["microphone", "close_microphone", "room", "lively_room", "mild_noise", "hum", "narrow_band"]
PROTOCOL = replace(load_settings(ProtocolSettings, None), num_seeds=2)
VALIDATION = replace(load_settings(ValidateSettings, None), permutation_seeds=1)
SPEAKERS = 140


def healthy_speakers(set_aside):
    rows = (row for row in read_sheet("detect") if row["diagnosis"] == "healthy")
    return list({row["speaker"]: row for row in rows if is_set_aside(row["speaker"]) == set_aside}.values())


def healthy_vowels():
    """All of them, since there are few."""
    rows = (row | {"task": "vowel"} for row in read_sheet("vowel_types") if row["diagnosis"] == "healthy")
    return list({row["speaker"]: row for row in rows}.values())


def analysed(work, name, rows, recorded_in, labels, *, learn=True):
    """Stages 0 to 3 for `rows`, each in its own condition: the study and observations, in their order."""
    for row, condition in zip(rows, recorded_in, strict=True):
        conditions.record(
            SVD / ("vowels" if "task" in row else "audio") / row["file"],
            condition,
            work / "audio" / name / row["file"],
        )
    sheet = write_sheet(
        work / f"{name}.csv", [row | {"diagnosis": x} for row, x in zip(rows, labels, strict=True)]
    )
    write_text(work / f"{name}.conf" / "pool.conf", "" if learn else "--copy-seconds=0\n--min-copies=3\n")
    options = ["--stop-stage", 3, "--measures", "false", "--conf-dir", work / f"{name}.conf", "--nj", 1]
    run_recipe(work, name, sheet, *options, audio_dir=work / "audio" / name)
    run = api.load_run(name, work)
    patient_of = {
        row["utterance"]: row["original_speaker"] for row in read_tsv(work / "data" / name / "key.tsv")
    }
    place = {patient_of[utterance]: index for index, utterance in enumerate(run.study.utterances)}
    order = np.array([place[row["speaker"]] for row in rows])
    return run.study.take(order), run.observations.take(order)


def validated(study, observations):
    """Stage 5, with nothing from stage 4 but its folds and its list of phonemes."""
    folds, phonemes = outer_folds(study, PROTOCOL), ranked_phonemes(study, PROTOCOL)
    unscored = np.full((len(phonemes), *folds.shape), ABSENT)
    inner = np.full((len(phonemes), len(folds), PROTOCOL.num_folds), np.nan)
    scores = GroupScores(tuple(phonemes), folds, inner, unscored, unscored)
    results = Group(study, observations, scores, VALIDATION).validate()
    return {row["method"]: row["uar"] for row in results.validated()} | {"credited": results.credited}


def mixed(first, second, from_second):
    """Each speaker from one of two runs. What was learnt from the copies is the first's."""

    def pick(one, other):
        return np.where(from_second.reshape(-1, *[1] * (one.ndim - 1)), other, one)

    (study, observations), (other_study, other_observations) = first, second
    arrays = {
        name: pick(getattr(study.features, name), getattr(other_study.features, name))
        for name in ("pooled", "counts", "whole")
    }
    blocks = {
        name: replace(block, values=pick(block.values, other_observations.blocks[name].values))
        for name, block in observations.blocks.items()
    }
    study = replace(study, features=replace(study.features, **arrays), labels=study.labels ^ from_second)
    return study, replace(observations, blocks=blocks)


def dealt_cohorts(work, kind, rows, count):
    changed = np.arange(len(rows)) % 2
    both, names = (
        np.array([conditions.clean, getattr(conditions, kind)]),
        np.array(["as_recorded", "changed"]),
    )
    first = analysed(work, kind, rows, both[changed], names[changed])
    second = analysed(work, f"{kind}_reversed", rows, both[1 - changed], names[1 - changed], learn=False)
    deals = (np.random.default_rng(number).permutation(changed) for number in range(count))
    return [validated(*mixed(first, second, deal != changed)) for deal in deals]


def men_and_women(work, kind, rows):
    without_sex = [{name: value for name, value in row.items() if name != "sex"} for row in rows]
    sexes = [{"M": "men", "F": "women"}[row["sex"]] for row in rows]
    return [
        validated(
            *analysed(work, f"sexes_{kind}", without_sex, [getattr(conditions, kind)] * len(rows), sexes)
        )
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work_dir", type=Path)
    parser.add_argument("--cohorts", type=int, default=20)
    parser.add_argument("--kinds", nargs="*", default=KINDS, choices=KINDS)
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--vowels", action="store_true", help="held vowels in place of the sentence")
    args = parser.parse_args()
    work, rows = args.work_dir.resolve(), healthy_speakers(set_aside=not args.development)[:SPEAKERS]
    if args.vowels:
        work, rows = work / "vowels", healthy_vowels()[:SPEAKERS]

    def report(title, compute, *arguments):
        if not (file := work / f"{title}.json").exists():
            write_text(file, json.dumps(compute(work, *arguments)))
        found = json.loads(file.read_text())
        uars = (
            np.mean([each.get(method, np.nan) for each in found])
            for method in ("recommended", "mean_mfcc", "background")
        )
        print_row(
            title,
            *(f"{uar:.0%}" for uar in uars),
            f"{sum(each['credited'] for each in found)} of {len(found)}",
        )

    print(f"{len(rows)} speakers")
    print_header("The classes differ in", "`recommended`", "`mean_mfcc`", "`background`", "Voice credited")
    for kind in args.kinds:
        report(kind, dealt_cohorts, kind, rows, args.cohorts)
    for kind in ("clean", "loud_noise"):
        report(f"sex, all {kind}", men_and_women, kind, rows)


if __name__ == "__main__":
    main()
