#!/usr/bin/env bash
# Stage 3: labels each MFCC frame with a phone, pools the frames, and measures the voice.
#
# Usage: local/pool.sh [--nj J] [--cmd CMD] [--conf-dir C] [options] DATA_DIR PPG_DIR OUT_DIR
#   --script JSON      what `vcd_step read-script` wrote (default: no script)
#   --encoder DIR      what `vcd_step import-encoder` wrote (default: no encoder)
#   --extractors A,B   only these of features/registry.py (default: all)
#   --measures false   skip Praat's measures of speech (default: pool.conf)
#
# `vcd_step pool --help` lists the archives that OUT_DIR gets. Follow it with local/learn_conditions.sh.
# shellcheck source=local/common.sh
. "$(dirname -- "$0")/common.sh"

nj=$(num_cores) cmd=$train_cmd conf_dir=$VCD_ROOT/conf script=/dev/null encoder='' extractors='' measures=''
parse_options "nj cmd conf_dir script encoder extractors measures" "$@"
((${#positional[@]} == 3)) || usage_error "expected DATA_DIR PPG_DIR OUT_DIR"
data=${positional[0]} ppg=${positional[1]} dir=${positional[2]}

mkdir -p -- "$dir"
cat -- "$script" >"$dir/script.json"
cp -- "$ppg/phones.txt" "$ppg/tied_phones.txt" "$dir/"
[[ ! -f $ppg/families.txt ]] || cp -- "$ppg/families.txt" "$dir/" # release 0.1.0 wrote none
cat -- "$ppg/frame_shift" >"$dir/ppg_shift"
cat -- "$data/frame_shift" >"$dir/frame_shift"
{ [[ ! -f $data/utt2task ]] || cat -- "$data/utt2task"; } >"$dir/utt2task" # without it, all is speech
{ [[ -z $encoder ]] || (CDPATH='' cd -- "$encoder" && pwd); } >"$dir/encoder"
echo "$extractors" >"$dir/extractors"
vcd_step copy-conf ${measures:+"--set=measures=$measures"} -- "$conf_dir" pool.conf "$dir"
for table in "$data/feats.scp" "$ppg/ppg.scp" "$data/wav.scp"; do
  num_jobs=$(vcd_step split-scp -- "$table" "$nj" "$dir" "$(basename -- "$table" .scp)")
done

"$VCD_ROOT/local/run_jobs.sh" --cmd "$cmd" --nj "$num_jobs" --progress "$(wc -l <"$data/wav.scp")" -- "$dir" pool
vcd_step pool-merge --extractors="$extractors" --keys="$data/wav.scp" -- "$dir" "$num_jobs"
