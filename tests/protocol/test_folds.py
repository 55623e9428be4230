import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from vcd_mandarin.protocol.folds import assign_folds


@st.composite
def cohorts(draw):
    """Speakers, labels and visits in any order. A visit has up to three recordings, and its own diagnosis."""
    visit = st.tuples(st.integers(0, 5), st.integers(1, 3))
    patients = draw(st.lists(st.lists(visit, min_size=1, max_size=3), min_size=1, max_size=30))
    rows = [
        (f"p{patient}", label, number)
        for patient, visits in enumerate(patients)
        for number, (label, recordings) in enumerate(visits, 1)
        for _ in range(recordings)
    ]
    draw(st.randoms(use_true_random=True)).shuffle(rows)
    return tuple(map(np.array, zip(*rows, strict=True)))


def for_any_cohort(test):
    seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)
    return seeded(given(cohort=cohorts(), num_folds=st.integers(2, 10), seed=st.integers(0, 99))(test))


@for_any_cohort
def test_the_recordings_of_one_patient_share_a_fold(cohort, num_folds, seed):
    fold = assign_folds(*cohort, num_folds, seed)
    assert len(set(zip(cohort[0], fold, strict=True))) == len(set(cohort[0]))
    assert set(fold) <= set(range(num_folds))


@for_any_cohort
def test_folds_differ_by_at_most_one_patient_overall_and_of_each_first_diagnosis(cohort, num_folds, seed):
    speakers, labels, visit = cohort
    fold = assign_folds(*cohort, num_folds, seed)
    for among in [visit == 1, *((visit == 1) & (labels == label) for label in set(labels))]:
        one_each = np.unique(speakers[among], return_index=True)[1]
        assert np.ptp(np.bincount(fold[among][one_each], minlength=num_folds)) <= 1


@for_any_cohort
def test_the_order_of_the_recordings_does_not_matter(cohort, num_folds, seed):
    backwards = assign_folds(*(column[::-1] for column in cohort), num_folds, seed)
    assert (backwards[::-1] == assign_folds(*cohort, num_folds, seed)).all()


@for_any_cohort
def test_later_visits_move_no_patient(cohort, num_folds, seed):
    first = cohort[2] == 1
    alone = assign_folds(*(column[first] for column in cohort), num_folds, seed)
    assert (alone == assign_folds(*cohort, num_folds, seed)[first]).all()


def test_a_patient_whose_first_visit_is_missing_is_stratified_by_the_next():
    speakers, visit = np.repeat(np.arange(10), 2), np.tile([3, 2], 10)
    labels = np.where(visit == 2, speakers // 5, 0)
    for seed in range(10):
        fold = assign_folds(speakers, labels, visit, 5, seed)
        assert sorted(fold[labels == 1]) == [0, 1, 2, 3, 4]


def test_each_seed_gives_other_folds():
    patients = np.arange(60), np.arange(60) % 3, np.ones(60, dtype=int)
    assert len({assign_folds(*patients, 5, seed).tobytes() for seed in range(10)}) == 10
