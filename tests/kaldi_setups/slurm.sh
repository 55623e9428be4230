#!/usr/bin/env bash
# Starts or stops a private one-node Slurm that listens on loopback only. Needs Debian's slurm-wlm.
#
# Usage: tests/kaldi_setups/slurm.sh start|stop DIR
# All its files are in DIR, whose path must be short enough for a socket. Export SLURM_CONF=DIR/slurm.conf
# to use it.
# shellcheck source=local/common.sh
. "$(dirname -- "$0")/../../local/common.sh"

parse_options "" "$@"
[[ ${#positional[@]} == 2 && ${positional[0]} =~ ^(start|stop)$ ]] || usage_error "expected start|stop DIR"
dir=$(realpath -m -- "${positional[1]}")
host=$(hostname -s)
export SLURM_CONF=$dir/slurm.conf PATH=$PATH:/usr/sbin

# Retries a command for up to 30 s.
eventually() {
  local attempt
  for ((attempt = 0; attempt < 150; attempt++)); do
    "$@" && return
    sleep 0.2
  done
  return 1
}

is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }
is_drained() { [[ -z $(squeue --noheader 2>/dev/null) ]]; }
has_ended() { [[ $(ps -o stat= -p "$1") != [^Z]* ]]; }

write_config() {
  local ports
  read -ra ports < <("$VCD_PYTHON" -c '
import socket
servers = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(server.getsockname()[1] for server in servers))')
  cat <<CONFIG
ClusterName=private
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=${ports[0]}
SlurmdPort=${ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$dir/munge.socket
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
SlurmctldLogFile=$dir/slurmctld.log
SlurmdLogFile=$dir/slurmd.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
KillWait=2
NodeName=$host NodeAddr=127.0.0.1 CPUs=$(num_cores)
PartitionName=shared Nodes=$host Default=YES State=UP
CONFIG
}

stop() {
  local daemon pid
  if [[ -f $dir/slurmd.pid ]]; then
    scancel --partition=shared 2>/dev/null || true
    eventually is_drained || log "some jobs did not end"
  fi
  for daemon in slurmd slurmctld munged; do
    pid=$(cat "$dir/$daemon.pid" 2>/dev/null) || continue
    [[ $(ps -o comm= -p "$pid") != "$daemon" ]] || kill "$pid"
    eventually has_ended "$pid" || log "$daemon ($pid) is still running"
    rm -f "$dir/$daemon.pid"
  done
}

start() {
  local addresses
  # The daemons bind to the address of the host's name.
  [[ $(getent ahostsv4 "$host") == 127.* ]] || die "$host does not resolve to a loopback address."
  [[ ! -e $SLURM_CONF ]] || die "$dir already holds a Slurm; name a new folder."
  mkdir -p "$dir"/{state,spool}
  write_config >"$SLURM_CONF"
  trap stop EXIT
  mungekey --create --keyfile="$dir/munge.key"
  munged --force --key-file="$dir/munge.key" --socket="$dir/munge.socket" --pid-file="$dir/munged.pid" \
    --log-file="$dir/munged.log" --seed-file="$dir/munged.seed"
  slurmctld
  slurmd
  eventually is_idle || die "the node did not come up. Logs: $dir"
  addresses=$(ss -Hltnp | grep -E "pid=($(<"$dir/slurmd.pid")|$(<"$dir/slurmctld.pid"))," | awk '{ print $4 }')
  ! grep -qv '^127\.' <<<"$addresses" || die "Slurm listens beyond loopback: $addresses"
  trap - EXIT
  log "Slurm listens on ${addresses//$'\n'/ and }"
}

if [[ ${positional[0]} == start ]]; then start; else stop; fi
