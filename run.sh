#!/usr/bin/env bash
# Finds the phonemes that tell vocal cord disorders apart, and how well that holds on new patients.
#
# Usage:
#   ./run.sh                                          install if needed, then run a simulated demo
#   ./run.sh --name N --audio-dir D --labels SHEET    a folder of recordings and a spreadsheet
#   ./run.sh --name N --audio-dir D                   write a spreadsheet to fill in, and stop
#   ./run.sh --name N --data-dir D [--utt2class F]    a Kaldi data directory, which is only read
#   ./run.sh --name N [--stage S]                     again, with the inputs that the run remembers
#
# The study (docs/your-study.md has the steps):
#   --script FILE|none   the text that everyone read (default: resources/script.txt); none for free speech
#   --covariates A,B     columns, such as site, that might explain the result instead of the voice
#   --clinical-inputs A,B
#                        columns, such as VHI, to score alone and with the voice
#   --features NAME=FILE[,NAME=FILE]
#                        your own features, as a sheet or a Kaldi scp, to compare on the same patients
#   --encoder MODEL      a Whisper or wav2vec2-family model, by hub name or folder, to add to the voice profile
#   --task speech|vowel  what every recording holds, if the sheet has no task column (default: speech)
#   --channel N          the microphone's channel, where a file's channels differ
#   --measures false     skip Praat's measures of speech, which no default method needs
#   --conf-dir C         settings that override conf/ (default: the work folder's conf/)
#   --num-seeds K        repeats of the cross-validation (default: conf/protocol.conf)
#   --language L         en, zh-TW or zh-CN, for the summary, the report and the model's card
#   Each line of conf/cohort.conf is an option too, such as --diagnosis-column or
#   --exclude-bad-recordings true. An empty value forgets a remembered option.
#
# The acoustic model (docs/kaldi.md):
#   --model-dir M        a Kaldi nnet3 model (default: resources/starter_am)
#   --pitch, --feature-config, --ivector-extractor, --tree-dir, --phones, --lexicon, --use-xent-output
#                        as in local/import_am.sh --help
#
# The run:
#   --work-dir W         where data/N and exp/N are written (default: here)
#   --stage S            redo stage S and all after it (default: only the outdated stages)
#   --stop-stage S       the last stage to do (default: 7)
#   --nj J               parallel jobs (default: all cores)
#   --cmd CMD            how to launch them (default: cmd.sh)
#
# Stages: 0 check the input, 1 MFCCs, 2 posteriorgrams, 3 pool by phoneme, 4 the paper's protocol,
#         5 validation, 6 final model, 7 report.
# Exit status: 0 done, 1 bad input or a failed job, 2 wrong usage.
# shellcheck source=local/common.sh
. "$(dirname -- "$0")/local/common.sh"
# shellcheck source=local/stages.sh
. "$VCD_ROOT/local/stages.sh"
local=$VCD_ROOT/local

# Options that are left empty take the remembered value, or else the default.
name='' audio_dir='' labels='' data_dir='' utt2class='' from_dir='' covariates='' channel=''
script='' model_dir='' conf_dir='' num_seeds='' measures='' language='' features='' features_from='' encoder=''
work_dir=. again='' stage='' stop_stage=7 nj=$(num_cores) cmd=$train_cmd
declare_cohort_options

parse_options "name audio_dir labels data_dir utt2class covariates channel script model_dir conf_dir
  features encoder num_seeds measures language work_dir stage stop_stage nj cmd
  ${model_options[*]} ${cohort_options[*]}" "$@"
open_run
jobs=(--nj "$nj" --cmd "$cmd")
as_flags cohort_flags --set= "${cohort_options[@]}"
as_flags model_flags -- "${model_options[@]}"

if in_stage 0 "check the sheet and the audio"; then
  if [[ -z $audio_dir$data_dir ]]; then
    vcd_step make-demo --nj "$nj" "$data/simulated"
    audio_dir=$data/simulated/audio labels=$data/simulated/labels.csv
  fi
  vcd_step prepare-data --nj "$nj" --conf-dir "$conf_dir" "${cohort_flags[@]}" \
    --audio-dir="$audio_dir" --labels="$labels" --covariates="$covariates" --channel="$channel" \
    --data-dir="$data_dir" --utt2class="$utt2class" --from-dir="$from_dir" \
    --sources "$exp/state/sources" "$data"
  # What make-demo wrote stays marked as simulated, under any --name.
  marker=${data_dir:-$audio_dir/..}/SIMULATED
  if [[ -f $marker ]]; then cp "$marker" "$data/"; else rm -f "$data/SIMULATED"; fi
fi

if in_stage am "Importing the acoustic model"; then
  "$local/import_am.sh" "${model_flags[@]}" --sources "$exp/state/sources" "$model_dir" "$exp/am"
fi

if in_stage script "Reading the script"; then
  vcd_step read-script --sources "$exp/state/sources" "$script" "$exp/am/phones.txt" "$exp/script.json"
fi

if in_stage primary "Checking that the cohort can be validated"; then
  vcd_step check-primary --conf-dir "$conf_dir" "$data"
fi

if in_stage check_features "${features:+Checking your own features}" && [[ -n $features ]]; then
  vcd_step check-features --from-dir="$features_from" --sources "$exp/state/sources" -- "$features" "$data"
fi

if in_stage encoder "${encoder:+Importing the encoder}" && [[ -n $encoder ]]; then
  vcd_step import-encoder --sources "$exp/state/sources" -- "$encoder" "$exp/encoder"
fi

if in_stage 1 "MFCCs"; then
  "$local/make_mfcc.sh" "${jobs[@]}" --conf-dir "$conf_dir" "$data" "$exp/mfcc"
fi

if in_stage 2 "phonetic posteriorgrams"; then
  "$local/make_ppg.sh" "${jobs[@]}" "$data" "$exp/am" "$exp/ppg"
fi

if in_stage 3 "align, and pool by phoneme"; then
  "$local/pool.sh" "${jobs[@]}" --conf-dir "$conf_dir" --script "$exp/script.json" --measures="$measures" \
    --encoder="${encoder:+$exp/encoder}" "$data" "$exp/ppg" "$exp/aligned"
  log "Learning what rooms and microphones change, from degraded copies"
  "$local/learn_conditions.sh" "${jobs[@]}" --conf-dir "$conf_dir" "$data" "$exp/am" "$exp/aligned"
fi

if in_stage measures "Tabulating Praat's measures"; then
  vcd_step write-measures "$data" "$exp/aligned" "$exp/results"
fi

if in_stage features "${features:+Storing your own features}" && [[ -n $features ]]; then
  vcd_step pool-features --from-dir="$features_from" --sources "$exp/state/sources" \
    -- "$features" "$data" "$exp/aligned" "$exp/features"
fi

if in_stage 4 "the paper's protocol"; then
  "$local/sweep.sh" "${jobs[@]}" --conf-dir "$conf_dir" --num-seeds="$num_seeds" \
    "$data" "$exp/aligned" "$exp/sweep" "$exp/results"
fi

if in_stage 5 "estimates for new patients"; then
  "$local/validate.sh" "${jobs[@]}" --conf-dir "$conf_dir" --features="${features:+$exp/features}" \
    "$exp/sweep" "$exp/validate" "$exp/results"
fi

# These two write to .new, and their files take the place of the old ones once they are whole.
if in_stage 6 "the final model"; then
  vcd_step save-model --conf-dir "$conf_dir" --channel="$channel" --out "$exp/.new/model" "$data" "$exp"
fi

if in_stage 7 "the report"; then
  vcd_step report --nj "$nj" --shared "$exp/.new" --private "$data/.new" "$data" "$exp"
fi

close_run
vcd_step summary --again="$again" "$data" "$exp"
