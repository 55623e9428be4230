#!/usr/bin/env bash
# Computes a phonetic posteriorgram for each utterance of a Kaldi data directory.
#
# Usage: local/make_ppg.sh [options] DATA_DIR MODEL_DIR OUT_DIR
#   --nj N                         number of jobs (default: one per core)
#   --cmd CMD                      how to run them (default: as in cmd.sh)
#   --use-xent-output true|false   a chain model's cross-entropy output, or forward-backward over den.fst
#   --pitch, --feature-config, --ivector-extractor, --tree-dir, --phones, --lexicon
#                                  see local/import_am.sh --help
#
# DATA_DIR needs only wav.scp, and may have segments. MODEL_DIR is a Kaldi model, or one that
# local/import_am.sh wrote. OUT_DIR gets ppg.scp (frames by phones, column = phone id - 1), phones.txt,
# families.txt, frame_shift (seconds) and tied_phones.txt (groups of phones that the model cannot tell apart).
# shellcheck source=local/common.sh
. "$(dirname -- "$0")/common.sh"

nj=$(num_cores) cmd=$train_cmd
parse_options "nj cmd ${model_options[*]}" "$@"
((${#positional[@]} == 3)) || usage_error "expected DATA_DIR MODEL_DIR OUT_DIR"
require_number nj 1
data=${positional[0]} model=${positional[1]} out=${positional[2]}
as_flags model_flags -- "${model_options[@]}"

[[ -f $data/wav.scp ]] || die "$data is not a Kaldi data directory: it has no wav.scp."
[[ ! $out -ef $data && ! $out -ef $model ]] || die "OUT_DIR must be neither the data's folder nor the model's."
"$VCD_ROOT/local/setup.sh"
start_worker
"$VCD_ROOT/local/run_jobs.sh" --check true --cmd "$cmd" -- "$out"

work=$out/ppg_work
rm -rf -- "$work"
mkdir -p -- "$work"
at_exit rm -rf -- "$work"
if [[ ! -f $model/network.raw ]] || ((${#model_flags[@]})); then
  VCD_COMMAND=${VCD_COMMAND:-$0} "$VCD_ROOT/local/import_am.sh" "${model_flags[@]}" -- "$model" "$work/imported"
  model=$work/imported
fi

rm -f -- "$out"/ppg.scp "$out"/ppg.[0-9]*.{ark,scp}
vcd_step ppg-prepare-jobs -- "$data" "$model" "$work" "$out"
nj=$(vcd_step split-scp -- "$work/utterances" "$nj" "$work" utterances)
"$VCD_ROOT/local/run_jobs.sh" --cmd "$cmd" --nj "$nj" \
  --progress "$(wc -l <"$work/utterances")" --label posteriorgrams -- "$out" ppg
vcd_step merge-scp --keys="$work/utterances" --out="$out/ppg.scp" -- "$out"/ppg.[0-9]*.scp
