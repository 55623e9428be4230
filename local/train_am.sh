#!/usr/bin/env bash
# Trains a small nnet3 acoustic model with AISHELL-1's units, such as resources/starter_am.
#
# Usage: local/train_am.sh [options] CORPUS... OUT_DIR
#   CORPUS            AISHELL-1 (data_aishell.tgz as downloaded, or unpacked), or a folder with a file
#                     `pinyin` ("utterance zhong1 wen2") and wav/SPEAKER/UTTERANCE.{wav,flac,opus}
#   --synthetic DIR   one more corpus, of synthetic voices
#   --init MODEL_DIR  start from a model that this script made, such as resources/starter_am
#   --updates N       length of training; one update sees 46 s of speech in two disguises (default: 8000)
#   --device D        cpu or cuda (default: cuda if torch finds a GPU)
#   --stage S         start at 0 features, 1 alignment, 2 training, 3 export or 4 scoring;
#                     stage 2 continues an interrupted run
#   --stop-stage S    stop after this stage
#   --nj J            feature jobs, and processes that feed the GPU (default: all cores)
#   --cmd CMD         runs the feature jobs (default: as in cmd.sh)
#
# The model is OUT_DIR/model: give it to run.sh as --model-dir. If a corpus has AISHELL-1's test
# speakers, the phone error on them is printed and kept in OUT_DIR/test/phone_error.txt.
# See docs/acoustic-model.md.
# shellcheck source=local/common.sh
. "$(dirname -- "$0")/common.sh"

synthetic='' init='' updates=8000 device=auto stage=0 stop_stage=4 nj=$(num_cores) cmd=$train_cmd
parse_options "synthetic init updates device stage stop_stage nj cmd" "$@"
((${#positional[@]} >= 2)) || usage_error "expected CORPUS... OUT_DIR"
require_number updates 1
require_number nj 1
require_number stage 0 4
require_number stop_stage "$stage" 4
[[ $device =~ ^(auto|cpu|cuda)$ ]] || usage_error "--device must be cpu or cuda, not \"$device\""
out=${positional[-1]}
unset 'positional[-1]'
work=$out/training test=$out/test

in_stage() {
  ((stage <= $1 && $1 <= stop_stage)) && log "stage $1: $2"
}

needs() {
  [[ -e $work/$1 ]] || die "$work/$1 is missing; start at --stage $2."
}

[[ ! -d $out/wav && ! -f $out ]] ||
  usage_error "$out looks like a corpus; the last argument is the output folder"
[[ -z $init || -f $init/final.mdl ]] || usage_error "--init must be a folder with final.mdl, and $init is not"
if ((stage < 2)) && [[ -e $work/checkpoint.pt ]]; then
  die "$out already holds a trained network. Continue it with --stage 2, or name another folder."
fi
"$VCD_ROOT/local/setup.sh"

if in_stage 0 "spectra and pitch"; then
  rm -f -- "$test"/{audio.scp,reference.txt}
  vcd_step am-prepare ${synthetic:+"--synthetic=$synthetic"} -- "${positional[@]}" "$out"
  if [[ -f $test/audio.scp ]]; then
    (cd -- "$test" && vcd_step am-audio audio.scp ark,scp:wav.ark,wav.scp)
  fi
  rm -f -- "$work"/{index.*.tsv,frames.*.f16,labels.*.u8,alignment.txt}
  jobs=$(vcd_step split-scp "$work/audio.scp" "$nj" "$work" audio)
  "$VCD_ROOT/local/run_jobs.sh" --cmd "$cmd" --nj "$jobs" "$work" am_features
fi

if in_stage 1 "alignment"; then
  needs utterances.tsv 0
  vcd_step am-align "$work"
fi

if in_stage 2 "training"; then
  needs alignment.txt 1
  if [[ -n $init ]]; then
    nnet3-am-copy --print-args=false --verbose=-1 --raw=true --binary=false - - \
      <"$init/final.mdl" >"$work/init.txt"
  fi
  # Every update allocates the same large matrices; glibc should keep them between updates.
  MALLOC_MMAP_THRESHOLD_=$((1 << 28)) MALLOC_TRIM_THRESHOLD_=$((1 << 29)) \
    vcd_step am-train ${init:+"--init=$work/init.txt"} \
    --updates "$updates" --device "$device" --nj "$nj" "$work"
fi

if in_stage 3 "export to Kaldi"; then
  needs checkpoint.pt 2
  vcd_step am-export "$work" "$out/model"
  gmm-init-mono --print-args=false "$work/topo" 1 "$work/mono.mdl" "$work/tree"
  nnet3-am-init --print-args=false "$work/mono.mdl" "$work/final.raw" "$out/model/final.mdl"
  log "the model is in $out/model"
fi

if [[ -f $test/reference.txt ]] && in_stage 4 "phone error on the test speakers"; then
  [[ -f $out/model/final.mdl ]] || die "$out/model is missing; start at --stage 3."
  cd -- "$test"
  "$VCD_ROOT/local/make_ppg.sh" --nj "$nj" --cmd "$cmd" . ../model ppg
  vcd_step am-decode scp:ppg/ppg.scp heard.txt
  # Kaldi calls every token a word.
  compute-wer --print-args=false --text ark:reference.txt ark:heard.txt |
    sed -n 's/^%WER \([0-9.]*\)/phone error \1%/p' | tee phone_error.txt
fi
