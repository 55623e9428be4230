#!/usr/bin/env bash
# One job of local/make_ppg.sh: audio, features, i-vectors, network, posteriorgrams.
# Which configs exist in ppg_work/conf says which of these steps the model has.
set -euo pipefail
# shellcheck source=path.sh
. ./path.sh
job=$1
cd ppg_work

# The lists arrive on descriptors, because commands in wav.scp run in the caller's folder and may read stdin.
read_audio() {
  if [[ -f recordings.scp ]]; then
    (cd -P caller && extract-segments scp:/dev/fd/3 /dev/fd/4 ark:-) 3<recordings.scp 4<"utterances.$job.scp"
  else
    (cd -P caller && wav-copy scp:/dev/fd/3 ark:-) 3<"utterances.$job.scp"
  fi </dev/null
}

spectrum() {
  local type
  for type in mfcc fbank plp; do
    [[ ! -f conf/$type.conf ]] || break
  done
  "compute-$type-feats" "--config=conf/$type.conf" ark:- "$1"
}

downsample_for() {
  local rate
  rate=$(sed -n 's/^--sample-frequency=//p' "$1")
  if [[ $(<rates) == "${rate:=16000}" ]]; then cat; else VCD_WORKER='' vcd_step ppg-downsample "$rate"; fi
}

pitch() {
  if [[ -f conf/pitch.conf ]]; then
    downsample_for conf/pitch.conf | compute-kaldi-pitch-feats --config=conf/pitch.conf ark:- ark:- |
      process-kaldi-pitch-feats --config=conf/pitch_process.conf ark:- "$1"
  else
    downsample_for conf/online_pitch.conf |
      compute-and-process-kaldi-pitch-feats --config=conf/online_pitch.conf ark:- "$1"
  fi
}

features() {
  if [[ -f conf/pitch.conf || -f conf/online_pitch.conf ]]; then
    read_audio | tee "audio.$job.ark" | pitch "ark,scp:pitch.$job.ark,pitch.$job.scp"
    spectrum ark:- <"audio.$job.ark" | paste-feats --length-tolerance=2 ark:- "scp:pitch.$job.scp" "$1"
    rm "audio.$job.ark"
  else
    read_audio | spectrum "$1"
  fi
}

# Each utterance is its own speaker, here and in CMVN, so that no result depends on another file.
ivectors() {
  local columns
  columns=$(matrix-dim model/ivector/global_cmvn.stats | cut -f 2)
  awk '{ print $1, $1 }' "feats.$job.scp" >"spk2utt.$job"
  select-feats "0-$((columns - 2))" "scp:feats.$job.scp" "ark,scp:extractor_feats.$job.ark,extractor_feats.$job.scp"
  ivector-extract-online2 --config=conf/ivector.conf "ark:spk2utt.$job" "scp:extractor_feats.$job.scp" "$1"
}

normalised() {
  if [[ -f conf/cmvn.conf ]]; then
    compute-cmvn-stats "$1" "ark:cmvn.$job.ark"
    apply-cmvn --config=conf/cmvn.conf "ark:cmvn.$job.ark" "$1" ark:-
  elif [[ -f conf/online_cmvn.conf ]]; then
    apply-cmvn-online --config=conf/online_cmvn.conf model/global_cmvn.stats "$1" ark:-
  else
    copy-feats "$1" ark:-
  fi
}

features "ark,scp:feats.$job.ark,feats.$job.scp"
normalised "scp:feats.$job.scp" >"input.$job.ark"
inputs=("--inputs=ark:ppg_work/input.$job.ark")
if [[ -f conf/ivector.conf ]]; then
  ivectors "ark:ivectors.$job.ark"
  inputs+=("--inputs=ark:ppg_work/ivectors.$job.ark")
fi

cd ..
# The network allocates the same large matrices for each batch; glibc should keep them between batches.
vcd_step ppg-posteriors --progress progress "${inputs[@]}" -- ppg_work/model "ark,scp:ppg.$job.ark,ppg.$job.scp" \
  env MALLOC_MMAP_THRESHOLD_=$((1 << 28)) MALLOC_TRIM_THRESHOLD_=$((1 << 29)) \
  nnet3-compute-from-egs --use-gpu=no ppg_work/model/network.raw ark:- ark:-
