"""Random cohorts with known effects, taken through stages 4 and 5 in memory."""

from dataclasses import replace

import numpy as np

from vcd_mandarin.dataset.blocks import Block
from vcd_mandarin.dataset.observations import observe
from vcd_mandarin.dataset.study import Features, Study
from vcd_mandarin.evaluation.group import Group
from vcd_mandarin.evaluation.settings import ValidateSettings
from vcd_mandarin.features.background import COLUMNS
from vcd_mandarin.features.voice import MEASURES
from vcd_mandarin.protocol.settings import ProtocolSettings
from vcd_mandarin.protocol.sweep import sweep_group
from vcd_mandarin.settings import load_settings

PHONES = [f"{vowel}{tone}" for vowel in "aiu" for tone in range(1, 5)]
COEFFICIENTS = 8


def make_cohort(seed=0, patients=120, planted=(), effect=2.5, labels_from_sex=False, repeats=20, classes=2):
    """Each patient has a voice of their own, which sex shifts. The class shifts the `planted` phones."""
    random = np.random.default_rng(seed)
    patient = np.sort(np.r_[np.arange(patients), np.arange(repeats)])
    male = random.random(patients) < 0.5
    labels = np.arange(patients) % classes
    if labels_from_sex:
        labels = (male ^ (random.random(patients) < 0.15)).astype(int)
    count, width = len(patient), COEFFICIENTS + len(MEASURES)
    voice = (random.normal(size=(patients, width)) + 3 * male[:, None] * (np.arange(width) % 2))[patient]
    frames = voice[:, None] + random.normal(size=(count, len(PHONES), width))
    for phone in planted:
        frames[np.arange(count), PHONES.index(phone), 2 * labels[patient]] += effect
    present = random.random((count, len(PHONES))) < 0.9
    frames[~present] = np.nan
    mean = np.nanmean(frames, axis=1)
    features = Features(
        PHONES, np.nan_to_num(frames[:, :, :COEFFICIENTS]), 9.0 * present, mean[:, :COEFFICIENTS]
    )
    sex, age = np.where(male, "m", "f")[patient], random.uniform(40, 60, patients)[patient]
    study = Study(
        utterances=np.array([f"p{number:03}-{row}" for row, number in enumerate(patient)]),
        speakers=np.array([f"p{number:03}" for number in patient]),
        visit=1 + np.r_[0, np.diff(patient) == 0],
        sex=sex,
        age=age,
        labels=labels[patient],
        classes=tuple("abcdef"[:classes]),
        features=features,
    )
    mfccs = tuple(f"mfcc_{index}" for index in range(COEFFICIENTS))
    columns, noise = mfccs + MEASURES, random.normal(size=(2, count, 3, width))
    blocks = {
        "counts": Block(tuple(PHONES), features.counts),
        "whole": Block(mfccs, features.whole),
        "timing": Block(("log_speech_seconds",), np.ones((count, 1))),
        "profile": Block(columns, np.stack([mean, np.nanstd(frames, axis=1)], axis=1), ("mean", "sd")),
        "profile_by_phone": Block(columns, frames - mean[:, None], tuple(PHONES)),
        "profile_by_family": Block(columns, noise[0], ("open", "mid", "front")),
        "profile_by_position": Block(columns, noise[1], ("syllable_0", "syllable_1", "syllable_2")),
        "background_speech": Block(COLUMNS, random.normal(size=(count, len(COLUMNS)))),
    }
    seconds = np.stack([random.uniform(20, 30, count), np.full(count, np.nan)], axis=1)
    return study, observe(blocks, sex, age, seconds, {})


def with_covariates(study, seen, **covariates):
    """Also takes up any change to the study's sex and age."""
    return observe(seen.blocks, study.sex, study.age, np.exp(seen.blocks["duration"].values), covariates)


def make_group(study, seen, folds=None, num_seeds=2):
    protocol = replace(load_settings(ProtocolSettings, None), num_seeds=num_seeds)
    scores = sweep_group(study, protocol, folds, classifiers=("svm",))
    return Group(study, seen, scores, replace(load_settings(ValidateSettings, None), permutation_seeds=1))


def by(column, rows):
    return {row[column]: row for row in rows}
