import json
import shutil
from types import SimpleNamespace

import pytest

from tests.helpers import tsv, vcd_step
from vcd_mandarin.findings.finding import note
from vcd_mandarin.tables import write_tsv

AWKWARD_CLASSES = (
    "<script>document.title='hacked'</script>",
    "=1+1",
    '$x^$ 聲帶麻痺与声带息肉, "late", after a long and difficult thyroid operation',
)
EXCLUDED = [
    ("SECRET-a.wav", "", "not in the sheet"),
    (b"SECRET-\xb5\xf5.wav".decode(errors="surrogateescape"), "SECRET-gone", "no diagnosis"),
    ("SECRET-b.wav", "SECRET-gone", "silent"),
    ("SECRET-c.wav", "SECRET-0", "silent"),
]


def _rename_classes(path, names):
    def renamed(text):
        for old, new in names.items():
            text = text.replace(old, new)
        return text

    write_tsv(path, [{renamed(key): renamed(value) for key, value in row.items()} for row in tsv(path)])


@pytest.fixture(scope="session")
def copy_run(small_run):
    """Copies the small run without its audio and without stage 7's files."""

    def copy(folder):
        left = shutil.ignore_patterns("wav", "report.html", "figures", "tables", "textgrids", "review.xlsx")
        data = shutil.copytree(
            small_run.data, folder / "data" / small_run.data.name, symlinks=True, ignore=left
        )
        exp = shutil.copytree(small_run.exp, folder / "exp" / small_run.exp.name, symlinks=True, ignore=left)
        return SimpleNamespace(data=data, exp=exp)

    return copy


@pytest.fixture(scope="session")
def awkward_run(copy_run, tmp_path_factory):
    """The report of a study that is not simulated, with awkward names, and SECRET in all that is private."""
    run = copy_run(tmp_path_factory.mktemp("SECRET"))
    (run.data / "SIMULATED").unlink()
    classes = sorted({row["class"] for row in tsv(run.data / "cohort.tsv")})
    for path in [run.data / "cohort.tsv", *(run.exp / "results").glob("*.tsv")]:
        _rename_classes(path.resolve(), dict(zip(classes, AWKWARD_CLASSES, strict=True)))

    private = [
        row | {"file": f"=SECRET-{n}.wav", "original_speaker": f"SECRET-{n}", "diagnosis": "SECRET note"}
        for n, row in enumerate(tsv(run.data / "key.tsv"))
    ]
    write_tsv(run.data / "key.tsv", private)
    excluded = [
        {"file": file, "speaker": speaker, "diagnosis": "SECRET", "reason": reason, "detail": "<r>&</r>"}
        | {"class": "=1+1" if speaker == "SECRET-0" else "SECRET"}
        for file, speaker, reason in EXCLUDED
    ]
    write_tsv(run.data / "excluded.tsv", excluded)

    info = json.loads((run.exp / "am/info.json").read_text())
    (run.exp / "aligned/tied_phones.txt").write_text("eng2 eng3\n")
    info |= {"findings": [note("stored_sentence", text="It is deaf to tone.").to_json()]}
    (run.exp / "am/info.json").write_text(json.dumps(info))
    (run.exp / "am/card.md").write_text(
        "# Our model\n\nTrained in `/home/SECRET/exp` and ~/SECRET. <script>1</script> ![x](logo.png)\n"
    )
    run.done = vcd_step("report", "--nj", 2, run.data, run.exp)
    run.classes = AWKWARD_CLASSES
    return run
