# shellcheck shell=bash
# How parallel jobs are run, unless --cmd says otherwise. run_local.sh uses this machine.
# Kaldi's launchers work too, for example "run.pl" or "slurm.pl --mem 2G".
export train_cmd="run_local.sh"
