"""Seeded properties of the sheet reader, on cohorts whose truth is known."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.cohort.sheets import delimited, write_xlsx
from vcd_mandarin.cohort.checks import settle_entries
from vcd_mandarin.cohort.settings import CohortSettings
from vcd_mandarin.cohort.sheet import read_sheet
from vcd_mandarin.errors import UserError
from vcd_mandarin.settings import load_settings

SETTINGS = load_settings(CohortSettings, None)
HEADERS = [
    ["file", "speaker", "visit", "task", "diagnosis"],
    ["檔名", "病歷號", "診次", "任務", "診斷"],
    ["Audio file", "Subject No.", "Visit No", "Task", "Final Dx"],
]
SPELLINGS = {"healthy": ["healthy", "Healthy."], "聲帶息肉": ["聲帶息肉", "声带息肉", "聲帶 息肉"]}
VISITS = st.lists(
    st.tuples(
        st.sampled_from(list(SPELLINGS)),
        st.lists(st.sampled_from(["speech", "vowel"]), min_size=1, max_size=3).map(
            lambda tasks: ["speech", *tasks[1:]]
        ),
    ),
    min_size=1,
    max_size=3,
)
seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def groups(pairs):
    """The sets of files that share a key."""
    found = {}
    for file, key in pairs:
        found.setdefault(key, set()).add(file)
    return sorted(map(sorted, found.values()))


@seeded
@given(st.lists(VISITS, min_size=1, max_size=4), st.sampled_from(HEADERS), st.booleans(), st.randoms())
def test_any_order_and_shorthand_gives_the_same_patients_cases_and_classes(
    tmp_path_factory, patients, header, as_workbook, random
):
    truth = [
        (f"{patient}-{visit}-{take}.wav", f"P{patient}", str(visit), task, label)
        for patient, visits in enumerate(patients)
        for visit, (label, tasks) in enumerate(visits, 1)
        for take, task in enumerate(tasks)
    ]
    random.shuffle(truth)
    rows = [[*row[:4], random.choice(SPELLINGS[row[4]])] for row in truth]
    for index in range(1, len(rows)):
        for column in range(1, 5):
            if truth[index][column] == truth[index - 1][column] and random.random() < 0.5:
                rows[index][column] = random.choice(["同上", "ditto", "〃"])
    rows = [header, *rows, [], ["Total", f"{len(patients)} patients"]]
    path = tmp_path_factory.getbasetemp() / "cohort"
    if as_workbook:
        write_xlsx(path, study=rows)
    else:
        path.write_text(delimited(rows), encoding="utf-8")

    listing = read_sheet(path, SETTINGS)
    settle_entries(listing, {}, SETTINGS)
    assert not listing.problems
    read = [(entry.file, entry.speaker, str(entry.case + 1), entry.task) for entry in listing.entries]
    assert read == [row[:4] for row in truth]
    assert groups((entry.file, entry.label) for entry in listing.entries) == groups(
        (row[0], row[4]) for row in truth
    )


CELLS = st.sampled_from(
    [*HEADERS[0], "start", "age", "Name", "", "", "a.wav", "1", "0:02:00", "同上", "?", "Total"]
)


@settings(seeded, max_examples=200)
@given(st.lists(st.lists(CELLS | st.text(max_size=4), max_size=6), max_size=6), st.booleans())
def test_any_cells_are_read_or_refused_and_no_named_recording_is_dropped(tmp_path_factory, rows, for_study):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(delimited([[*HEADERS[0], "start", "end", "age", "sex"], *rows]), encoding="utf-8")
    try:
        listing = read_sheet(path, SETTINGS, for_study=for_study)
    except UserError as error:
        assert str(path) in str(error)
        return
    settle_entries(listing, {}, SETTINGS)
    named = sum(row[:1] == ["a.wav"] for row in rows)
    assert listing.problems or sum(entry.file == "a.wav" for entry in listing.entries) >= named
