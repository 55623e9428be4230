#!/usr/bin/env bash
# Imports a Kaldi nnet3 or chain model into one self-contained folder of plain data.
#
# Usage: local/import_am.sh [options] MODEL_DIR OUT_DIR
# The options settle what MODEL_DIR leaves open (see docs/kaldi.md):
#   --pitch none|offline|online    the pitch features that the model was trained with
#   --feature-config FILE          its MFCC, filterbank or PLP config
#   --ivector-extractor DIR        its i-vector extractor
#   --tree-dir DIR                 alignments, which decide how phones share a pdf
#   --phones FILE                  its phones.txt
#   --lexicon FILE                 its lexicon, which says how phones other than AISHELL's spell Mandarin
#   --use-xent-output true|false   a chain model's cross-entropy output, or forward-backward over den.fst
#                                  (default: false if there is a den.fst)
#   --sources FILE                 write the paths of the files that were read to FILE
# shellcheck source=local/common.sh
. "$(dirname -- "$0")/common.sh"

pitch='' use_xent_output='' sources=''
parse_options "${model_options[*]} sources" "$@"
((${#positional[@]} == 2)) || usage_error "expected MODEL_DIR OUT_DIR"
[[ $pitch =~ ^(none|offline|online)?$ ]] || usage_error "--pitch must be none, offline or online"
[[ $use_xent_output =~ ^(true|false)?$ ]] || usage_error "--use-xent-output must be true or false"
model=${positional[0]} out=${positional[1]%/}
as_flags model_flags -- "${model_options[@]}"

[[ ! $model -ef $out ]] || die "OUT_DIR must not be the model's own folder, $model."
if [[ -e $out && ! -f $out/network.raw && -n $(ls -A -- "$out") ]]; then
  die "$out holds files and is no imported model. Name a new or empty folder."
fi
"$VCD_ROOT/local/setup.sh"
mkdir -p -- "$(dirname -- "$out")"
work=$(mktemp -d -- "$out.XXXXXX")
trap 'rm -rf -- "$work"' EXIT
mkdir -- "$work/model" "$work/input"

# Runs a Kaldi program in the working folder, where every file has a fixed name.
kaldi() {
  local what=$1 messages
  shift
  { messages=$(cd -- "$work" && "$@" 2>&1 >&3); } 3>&1 && return
  die "Kaldi cannot read $what of $model: $(grep -m 1 -E '^(ERROR|ASSERTION)' <<<"$messages" || tail -n 1 <<<"$messages")"
}

list_transitions() {
  awk 'BEGIN { for (id = 0; id < 32768; id++) print id, id }' | show-transitions /dev/stdin "$1"
}

count_transitions() {
  gzip -dcf input/aligned/ali.*.gz | analyze-counts --binary=false ark:- -
}

stats_dim() {
  matrix-dim "$1" | awk '{ print $2 - 1 }'
}

# Extracts from one frame, which also shows that the extractor's parts fit each other.
ivector_dim() {
  awk -v dim="$1" 'BEGIN { printf "probe [\n"; while (dim--) printf " 0"; print " ]" }' |
    ivector-extract-online2 --config=conf/ivector.conf 'ark:echo probe probe |' ark:- ark,t:- |
    awk 'END { print NF - 1 }'
}

measure_dimensions() {
  local dim
  if [[ -f model/global_cmvn.stats ]]; then
    dim=$(stats_dim model/global_cmvn.stats) && echo "cmvn $dim" || return
  fi
  if [[ -d model/ivector ]]; then
    dim=$(stats_dim model/ivector/global_cmvn.stats) && echo "extractor_input $dim" || return
    dim=$(ivector_dim "$dim") && echo "ivector $dim"
  fi
}

import_kaldi_model() {
  local graph
  vcd_step ppg-find-network -- "$model" "$work/input/final.mdl"
  kaldi final.mdl nnet3-am-info input/final.mdl >"$work/network.txt"
  vcd_step ppg-read-layout "${model_flags[@]}" -- "$model" "$work"

  kaldi final.mdl list_transitions input/final.mdl >"$work/transitions.txt"
  kaldi "the i-vector extractor or CMVN statistics" measure_dimensions >"$work/dimensions.txt"
  if [[ -d $work/input/aligned ]]; then
    kaldi "the tree directory" list_transitions input/aligned/final.mdl >"$work/aligned_transitions.txt"
    kaldi "the alignments" count_transitions >"$work/counts.txt"
  fi
  if [[ -f $work/input/tree ]]; then
    kaldi "the tree" copy-tree --binary=false input/tree - >"$work/tree.txt"
  fi
  for graph in den phone_lm; do
    [[ -f $work/input/$graph.fst ]] || continue
    kaldi $graph.fst fstcopy "scp:echo graph input/$graph.fst |" ark,t:- >"$work/$graph.txt"
  done
  vcd_step ppg-write-form -- "$work"
  kaldi final.mdl nnet3-copy --edits-config=edits.conf --prepare-for-test=true input/final.mdl model/network.raw
}

if [[ -f $model/network.raw ]]; then
  ((${#model_flags[@]} == 0)) || usage_error "$model is already imported, so ${model_flags[0]%%=*} cannot change it"
  vcd_step ppg-copy-form -- "$model" "$work/model" >"$work/sources"
else
  import_kaldi_model
fi

rm -rf -- "$out"
mv -- "$work/model" "$out"
[[ -z $sources ]] || cat -- "$work/sources" >"$sources"
