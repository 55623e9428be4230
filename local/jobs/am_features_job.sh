#!/usr/bin/env bash
# One job of local/train_am.sh: audio.JOB.scp to a shard of spectra and pitch.
set -euo pipefail
# shellcheck source=/dev/null
. ./path.sh
job=$1

pitch() {
  compute-kaldi-pitch-feats ark:- ark:- | process-kaldi-pitch-feats --delta-pitch-noise-stddev=0 "$@"
}

# In the order of a stored frame's columns.
tracks=()
for track in near far hoarse; do
  vcd_step am-audio --track "$track" "audio.$job.scp" ark:- | pitch ark:- "ark:pitch.$job.$track.ark"
  tracks+=("ark,s,cs:pitch.$job.$track.ark")
done
vcd_step am-audio "audio.$job.scp" "ark:wav.$job.ark"
pitch --add-raw-log-pitch=true ark:- "ark:pitch.$job.clean.ark" <"wav.$job.ark"
compute-spectrogram-feats --dither=0 "ark:wav.$job.ark" ark:- |
  paste-feats --length-tolerance=2 ark:- "${tracks[@]}" "ark,s,cs:pitch.$job.clean.ark" ark:- |
  vcd_step am-store ark:- . "$job"
rm "wav.$job.ark" "pitch.$job".*.ark
