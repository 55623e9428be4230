"""Times every stage, prediction and --help, on the demo's cohort and on one of the paper's size.

    . ./path.sh && python -m benchmarks.stages WORK_DIR

The paper-size cohort is 345 simulated readings of the script, slowed to 29 s on average and stored at
44.1 kHz. All settings are the defaults. Memory is the peak of the largest process.

The part `release` runs release 0.1.0, from this clone's history, beside today's code on the same recordings.
It needs benchmarks/requirements.txt.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks.measure import measure, print_header, print_row
from vcd_mandarin.recipe import RECIPE

STAGES = ["check", "MFCCs", "PPGs", "pool", "protocol", "validation and shuffles", "model", "report"]
COHORTS = {"small": (96, None), "paper": (345, 29)}
FOLDER_SIZE = 40
RELEASE = "2ec2d55"
PREDICTIONS = 9
# A cohort as small as the warm-up's never needs this solver.
COMPILE_LINEAR = """import numpy as np
from vcd_mandarin.protocol.linear import linear_decisions
linear_decisions(np.eye(2), np.array([1.0, -1.0]), np.eye(2), np.ones(1))"""


def make_cohort(folder, patients, mean_seconds):
    """Returns the recordings and their lengths in seconds."""
    measure(sys.executable, "-m", "vcd_mandarin", "make-demo", "--nj", 2, "--patients", patients, folder)
    files = sorted((folder / "audio").iterdir())
    if mean_seconds:
        stretch = mean_seconds * len(files) / sum(soundfile.info(file).duration for file in files)
        for file in files:
            soundfile.write(
                file, soxr.resample(slowed(soundfile.read(file)[0], stretch), 16000, 44100), 44100
            )
    return files, [soundfile.info(file).duration for file in files]


def slowed(samples, stretch):
    """Longer at the same pitch: overlapping grains, each placed where it best continues the last."""
    size, slack = 640, 100
    window, padded = np.hanning(size + 1)[:-1], np.pad(samples, (slack, 2 * size + slack))
    out, last = np.zeros(int(len(samples) * stretch) + size), slack
    for start in range(0, len(out) - size, size // 2):
        earliest, natural = int(start / stretch), padded[last + size // 2 :][:size]
        last = earliest + np.correlate(padded[earliest:][: size + 2 * slack], natural).argmax()
        out[start : start + size] += window * padded[last : last + size]
    return out


def time_cohort(work_dir, name):
    work = work_dir / name
    shutil.rmtree(work, ignore_errors=True)
    files, seconds = make_cohort(work / "cohort", *COHORTS[name])
    print(f"\n{len(files)} recordings of {sum(seconds) / len(files):.0f} s")
    print_header("Command", "Wall s", "CPU s", "Peak MB")

    def row(title, *command):
        wall, cpu, peak = measure(*command)
        print_row(title, f"{wall:.2f}" if wall < 10 else f"{wall:.0f}", f"{cpu:.1f}", peak // 10**6)
        return wall

    run = [RECIPE / "run.sh", "--work-dir", work, "--name", name]
    run += ["--audio-dir", work / "cohort" / "audio", "--labels", work / "cohort" / "labels.csv"]
    total = sum(
        row(f"Stage {stage}: {title}", *run, "--stop-stage", stage) for stage, title in enumerate(STAGES)
    )
    print_row("Audio to report", f"{total:.0f}", "", "")
    row("Rerun with nothing changed", *run)
    predict = [RECIPE / "local" / "predict.sh", work / "exp" / name / "model"]
    row(f"Predict one recording ({seconds[0]:.0f} s)", *predict, files[0])
    row(
        f"Predict {FOLDER_SIZE} recordings ({sum(seconds[:FOLDER_SIZE]):.0f} s)",
        *predict,
        *files[:FOLDER_SIZE],
    )
    row("`run.sh --help`", run[0], "--help")
    row("`predict.sh --help`", predict[0], "--help")


def time_beside_release(work_dir, cohort, num_seeds):
    work = work_dir / "beside"
    shutil.rmtree(work, ignore_errors=True)
    (work / "release").mkdir(parents=True)
    tree = subprocess.run(
        ["git", "-C", RECIPE, "archive", RELEASE], check=True, stdout=subprocess.PIPE
    ).stdout
    subprocess.run(["tar", "-x", "-C", work / "release"], input=tree, check=True)
    recipes = {"release": work / "release", "today": RECIPE}
    files, seconds = make_cohort(work / "cohort", *COHORTS[cohort])
    make_cohort(work / "warm_up", 18, None)
    long = work / "ten_minutes.wav"
    reading, rate = soundfile.read(files[0])
    soundfile.write(long, np.resize(soxr.resample(reading, rate, 44100), 600 * 44100), 44100)

    def study(name, source, *options):
        inputs = ["--audio-dir", work / source / "audio", "--labels", work / source / "labels.csv"]
        options += ("--measures", "false") if name == "today" else ()
        return measure(
            recipes[name] / "run.sh", "--work-dir", work, "--name", f"{name}_{source}", *inputs, *options
        )

    def predict(name, audio):
        return measure(
            recipes[name] / "local" / "predict.sh", work / "exp" / f"{name}_cohort" / "model", audio
        )

    def row(title, runs):
        """`runs` (repeats, recipes, what `measure` gives)."""
        _, cpu, peak = np.median(runs, axis=0).T
        print_row(
            title, *(f"{value:.2f}" for value in (*cpu, cpu[0] / cpu[1])), *(f"{mb:.0f}" for mb in peak / 1e6)
        )

    # Neither is charged for what happens once: compiling the solvers, and listing the fonts.
    for name in recipes:
        study(name, "warm_up", "--num-seeds", 1)
        measure("env", f"PYTHONPATH={recipes[name] / 'steps_py'}", sys.executable, "-c", COMPILE_LINEAR)
    print_header(
        "Command", f"{RELEASE}, CPU s", "Today, CPU s", "Ratio", f"{RELEASE}, peak MB", "Today, peak MB"
    )
    title = f"A study of {len(files)} recordings of {np.mean(seconds):.0f} s, with `--measures false`"
    row(title, [[study(name, "cohort", "--num-seeds", num_seeds) for name in recipes]])
    title = f"Predict one reading of {seconds[0]:.0f} s (median of {PREDICTIONS})"
    row(title, [[predict(name, files[0]) for name in recipes] for _ in range(PREDICTIONS)])
    row("Predict a file of 10 minutes at 44.1 kHz", [[predict(name, long) for name in recipes]])

    pool = [RECIPE / "run.sh", "--work-dir", work, "--name", "today_cohort", "--stage", 3, "--stop-stage", 3]
    without, measured = (measure(*pool, "--measures", value)[1] for value in ("false", "true"))
    print(f"\nPraat's measures of speech add {measured - without:.0f} CPU s to the study.")


def time_growth(work_dir):
    """Stages 0 to 3 on the paper's number of recordings and on ten times that. Clips of 2 s keep it short."""
    files, _ = make_cohort(work_dir / "growth" / "cohort", 96, None)
    print_header("Recordings of 2 s", "Stages 0 to 3, wall s", "CPU s", "Peak MB")
    for count in (345, 3450):
        work = work_dir / "growth" / str(count)
        shutil.rmtree(work, ignore_errors=True)
        (work / "audio").mkdir(parents=True)
        for number in range(count):
            clip = soundfile.read(files[number % 96], start=number // 96 * 4000, frames=32000)
            soundfile.write(work / "audio" / f"{number}.wav", *clip)
        (work / "labels.csv").write_text(
            "file,speaker,diagnosis\n" + "".join(f"{n}.wav,{n},{'abc'[n % 3]}\n" for n in range(count))
        )
        inputs = ["--audio-dir", work / "audio", "--labels", work / "labels.csv", "--script", "none"]
        wall, cpu, peak = measure(
            RECIPE / "run.sh", "--work-dir", work, "--name", "clips", *inputs, "--stop-stage", 3
        )
        print_row(count, f"{wall:.0f}", f"{cpu:.0f}", peak // 10**6)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work_dir", type=Path)
    parts = [*COHORTS, "growth", "release"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--cohort", choices=COHORTS, default="small", help="for the part `release`")
    parser.add_argument("--num-seeds", type=int, default=10, help="for the part `release`")
    args = parser.parse_args()
    for name in args.parts:
        if name in COHORTS:
            time_cohort(args.work_dir, name)
        elif name == "growth":
            time_growth(args.work_dir)
        else:
            time_beside_release(args.work_dir.resolve(), args.cohort, args.num_seeds)


if __name__ == "__main__":
    main()
