#!/usr/bin/env bash
# Applies a saved model to new recordings, and prints a TSV row for each, or for each visit of the sheet:
#   file  prediction  p_<class>...  phonemes  reason  trained_on
#
# Usage: local/predict.sh [options] SAVED_MODEL AUDIO_FILE_OR_FOLDER...
#   --labels SHEET            tasks, visits, sex, age, passages and clinical inputs; diagnoses score the model
#   --scores FILE             write those scores as TSV too
#   --report FILE             write them as one HTML page, which names no patient or file
#   --pages DIR               write a private HTML page for each row, to print on one A4 sheet
#   --prevalences A=0.7,B=0.3 how common each class is (default: equally common)
#   --training-data DIR       the study's data/<name>, for trained_on (default: beside the model's run)
#   --encoder MODEL           where the weights of its encoder are (default: in its run, or else on the hub)
#   --channel N               the microphone's channel (default: as in training)
#   --language L              en, zh-TW or zh-CN, for the reasons, notes, pages and report
#   --nj J                    parallel jobs (default: all cores)
#   --conf-dir C              a cohort.conf or classes.conf for this sheet (default: the model's classes)
#   The lines of conf/cohort.conf are options too, such as --diagnosis-column, but none excludes a file.
#
# The prediction is `unsure`, with a reason, where the model abstains. A file that cannot be read gets such
# a row as well, and makes the exit status 1. SAVED_MODEL is the folder exp/<name>/model, wherever it now is.
# shellcheck source=local/common.sh
. "$(dirname -- "$0")/common.sh"
local=$VCD_ROOT/local

labels='' scores='' report='' pages='' prevalences='' channel='' conf_dir='' language='' training_data=''
encoder='' nj=$(num_cores)
declare_cohort_options
parse_options "labels scores report pages prevalences channel conf_dir language training_data encoder nj
  ${cohort_options[*]/exclude_*/}" "$@"
((${#positional[@]} >= 2)) || usage_error "expected SAVED_MODEL and at least one audio file or folder"
require_number nj 1
use_language
[[ -z $scores || -n $labels ]] || usage_error "--scores needs --labels"
[[ -z $report || -n $labels ]] || usage_error "--report needs --labels"
model=${positional[0]} outputs=(--pages="$pages" --report="$report")

"$local/setup.sh"
start_worker
vcd_step open-prediction "${given_options[@]/#/--option=}" -- "${positional[@]}"
needs=$(vcd_step check-model "${outputs[@]}" --prevalences="$prevalences" -- "$model")
# shellcheck disable=SC2034  # it is one of the cohort's options
{ read -r usual_task extractors trained_channel && read -r clinical_inputs; } <<<"$needs"$'\n'
channel=${channel:-$trained_channel}
work=$(mktemp -d)
at_exit rm -rf -- "$work"

if [[ -f $model/encoder.json ]]; then
  "$local/setup.sh" --encoder true
  encoder=${encoder:-$(vcd_step find-encoder -- "$model")}
  vcd_step import-encoder --needed-by="$model" -- "$encoder" "$work/encoder"
elif [[ -n $encoder ]]; then
  usage_error "--encoder: this model uses no encoder"
fi

mkdir "$work/conf"
cp -- "$model/conf/classes.conf" "$work/conf/"
[[ -z $conf_dir || -d $conf_dir ]] || die "--conf-dir: there is no folder $conf_dir"
for file in cohort.conf classes.conf; do
  [[ -z $conf_dir || ! -f $conf_dir/$file ]] || cp -f -- "$conf_dir/$file" "$work/conf/"
done
as_flags cohort_flags --set= "${cohort_options[@]}"
vcd_step prepare-audio --nj "$nj" --conf-dir="$work/conf" --labels="$labels" --channel="$channel" "${cohort_flags[@]}" \
  --usual-task="$usual_task" -- "$work/data" "${positional[@]:1}"

if [[ -s $work/data/wav.scp ]]; then
  # The temporary folder is on this machine, so the jobs run here whatever cmd.sh says.
  jobs=(--nj "$nj" --cmd run_local.sh)
  "$local/make_mfcc.sh" "${jobs[@]}" --conf-dir="$model/conf" "$work/data" "$work/mfcc"
  "$local/make_ppg.sh" "${jobs[@]}" -- "$work/data" "$model/am" "$work/ppg"
  "$local/pool.sh" "${jobs[@]}" --conf-dir="$model/conf" --script="$model/script.json" \
    --encoder="${encoder:+$work/encoder}" --extractors="$extractors" "$work/data" "$work/ppg" "$work/aligned"
fi >&2

vcd_step predict "${outputs[@]}" --scores="$scores" --prevalences="$prevalences" \
  --training-data="$training_data" -- "$model" "$work/data" "$work"
