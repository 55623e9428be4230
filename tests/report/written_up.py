"""Result tables written out by hand, as stages 0 to 5 would leave them."""

import json

from vcd_mandarin.findings.finding import write_findings
from vcd_mandarin.findings.results import Results
from vcd_mandarin.script.text import Script, Syllable
from vcd_mandarin.tables import write_text, write_tsv

CLEAR_WIN = {"uar": 0.8, "uar_low": 0.7, "uar_high": 0.88, "matched_uar": 0.78, "matched_uar_low": 0.65}
CLEAR_WIN |= {"matched_uar_high": 0.87, "p_value": 0.005}
HELD_EQUAL = {"matched_uar": 0.55, "matched_uar_low": 0.4, "matched_uar_high": 0.7, "blank_patients": 0}
AT_CHANCE = {"uar": 0.52, "uar_low": 0.41, "uar_high": 0.63}
BEATEN = AT_CHANCE | {"voice_lead": 0.28, "voice_lead_low": 0.1, "voice_lead_high": 0.46}
ACCURACY = {"<all>": 0.55, "ang3": 0.71, "iu3": 0.66, "a3": 0.6}


def written_up(folder, methods=None, primary="recommended", named=(), stage=5, **options):
    """A two-class run in which the voice clearly wins. `methods` changes or adds rows of validated.tsv."""
    data, exp = folder / "data", folder / "exp"
    known = options.get("demographics", True)
    cohort = [
        {"utterance": f"u{n:02}", "speaker": f"s{n:02}", "class": ("palsy", "polyp")[n % 2], "visit": 1}
        | {"sex": "mf"[n // 30] if known else "", "age": 20 + n if known else ""}
        for n in range(60)
    ]
    write_tsv(data / "cohort.tsv", cohort)
    write_findings(data / "findings.json", options.get("warnings", []))
    if "planted" in options:
        write_text(data / "SIMULATED", json.dumps({"planted": options["planted"], "effect": "An effect."}))
    write_text(exp / "aligned/tied_phones.txt", "\n".join(map(" ".join, options.get("tied", []))))
    script = Script((Syllable("嗓", (("s", "ang3"),), 0), Syllable("拔", (("b", "a2"),), 0)))
    write_text(exp / "script.json", script.to_json())
    if stage >= 4:
        _write_ranking(exp, options.get("accuracy", ACCURACY))
    if stage >= 5:
        _write_validation(exp, methods or {}, primary, named, options)
        _write_rivals(exp, options.get("rivals", {}))
    return Results(data, exp)


def _write_ranking(exp, accuracy):
    write_text(exp / "sweep/protocol.conf", "--min-patients=40\n")
    rows = [
        {"group": "all", "classifier": "svm", "phoneme": p, "accuracy_mean": a} for p, a in accuracy.items()
    ]
    write_tsv(exp / "results/phoneme_accuracy.tsv", rows)


def _write_validation(exp, changes, primary, named, options):
    write_text(exp / "validate/validate.conf", "--significance=0.05\n")
    rows = {"majority": BEATEN, "demographics": BEATEN, "duration": BEATEN, "background": BEATEN}
    rows |= {"recommended": CLEAR_WIN}
    rows |= {method: rows.get(method, CLEAR_WIN) | change for method, change in changes.items()}
    common = {
        "credited": "yes" if options.get("credited", True) else "no",
        "group": "all",
        "patients": 60,
        "chance": 0.5,
    }
    roles = {method: "primary" if method == primary else "exploratory" for method in rows}
    write_tsv(
        exp / "results/validated.tsv",
        [common | {"method": method, "role": roles[method]} | row for method, row in rows.items()],
    )
    test = {
        "group": "all",
        "observed": 0.77,
        "shuffled_mean": 0.5,
        "design": "histories",
        "fixed_patients": 0,
    } | options.get("test", {})
    write_tsv(exp / "results/chance.tsv", [test | {"statistic": name} for name in rows])
    gain = {"group": "all", "gain": 0.2, "gain_low": 0.1, "gain_high": 0.3, "detectable_gain": 0.18}
    write_tsv(
        exp / "results/phoneme_evidence.tsv",
        [gain | {"phoneme": p, "named": "yes" if p in named else "no"} for p in ("ang3", "iu3", "a3")],
    )


def _write_rivals(exp, changes):
    """`changes` gives a rival's outcome, or its columns of rivals.tsv."""
    rows = []
    for rival, change in (
        dict.fromkeys(["demographics", "duration", "background"], "at_chance") | changes
    ).items():
        row = (
            {"group": "all", "rival": rival}
            | HELD_EQUAL
            | ({"outcome": change} if isinstance(change, str) else change)
        )
        rows.append(row | {"above_chance": "no" if row["outcome"] in ("at_chance", "unknown") else "yes"})
    write_tsv(exp / "results/rivals.tsv", rows)
    measures = {"noise_db": (-50, "no"), "hum_db": (9, "yes" if "background" in changes else "no")}
    write_tsv(
        exp / "results/background.tsv",
        [
            {"group": "all", "measure": name, "class": "palsy", "median": median, "differs": differs}
            for name, (median, differs) in (measures | {"decay_db_per_s": ("", "no")}).items()
        ],
    )
