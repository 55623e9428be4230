#!/usr/bin/env bash
# One job of local/train_am.sh: audio.JOB.scp to a shard of spectra and pitch.
set -euo pipefail
# shellcheck source=/dev/null
. ./path.sh
job=$1

vcd_step am-audio "audio.$job.scp" "ark:wav.$job.ark"
compute-kaldi-pitch-feats "ark:wav.$job.ark" ark:- |
  process-kaldi-pitch-feats --delta-pitch-noise-stddev=0 --add-raw-log-pitch=true ark:- "ark:pitch.$job.ark"
compute-spectrogram-feats --dither=0 "ark:wav.$job.ark" ark:- |
  paste-feats --length-tolerance=2 ark:- "ark,s,cs:pitch.$job.ark" ark:- |
  vcd_step am-store ark:- . "$job"
rm "wav.$job.ark" "pitch.$job.ark"
