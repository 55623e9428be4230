import numpy as np
import pytest

from vcd_mandarin.protocol.folds import assign_folds


@pytest.fixture
def cohorts():
    """200 random cohorts in random order, with repeat visits whose diagnoses can differ."""
    random, made = np.random.default_rng(0), []
    for _ in range(200):
        visits = random.integers(1, 4, size=random.integers(1, 60))
        order = random.permutation(visits.sum())
        speakers = np.repeat([f"p{n}" for n in range(len(visits))], visits)[order]
        visit = np.concatenate([np.arange(1, count + 1) for count in visits])[order]
        shares = random.dirichlet(np.ones(random.integers(2, 7)))
        labels = random.choice(len(shares), size=len(visit), p=shares)
        made.append((speakers, labels, visit, int(random.integers(2, 8))))
    return made


def test_visits_of_one_patient_share_a_fold(cohorts):
    for speakers, labels, visit, num_folds in cohorts:
        fold = assign_folds(speakers, labels, visit, num_folds, 3)
        assert len(set(zip(speakers, fold, strict=True))) == len(set(speakers))
        assert set(fold) <= set(range(num_folds))


def test_folds_differ_by_at_most_one_patient_overall_and_of_each_first_diagnosis(cohorts):
    for speakers, labels, visit, num_folds in cohorts:
        fold = assign_folds(speakers, labels, visit, num_folds, 3)
        for among in [visit == 1, *((visit == 1) & (labels == label) for label in set(labels))]:
            assert np.ptp(np.bincount(fold[among], minlength=num_folds)) <= 1


def test_the_order_of_the_recordings_does_not_matter(cohorts):
    for speakers, labels, visit, num_folds in cohorts:
        backwards = assign_folds(speakers[::-1], labels[::-1], visit[::-1], num_folds, 3)
        assert (backwards[::-1] == assign_folds(speakers, labels, visit, num_folds, 3)).all()


def test_a_patient_whose_first_visit_is_missing_is_stratified_by_the_next():
    speakers, visit = np.repeat(np.arange(10), 2), np.tile([3, 2], 10)
    labels = np.where(visit == 2, speakers // 5, 0)
    for seed in range(10):
        fold = assign_folds(speakers, labels, visit, 5, seed)
        assert sorted(fold[labels == 1]) == [0, 1, 2, 3, 4]


def test_each_seed_gives_other_folds():
    patients = np.arange(60), np.arange(60) % 3, np.ones(60, dtype=int)
    assert len({assign_folds(*patients, 5, seed).tobytes() for seed in range(10)}) == 10
