#!/bin/bash
# Usage: slurm_cluster.sh CONTROLLER_PORT NODE_PORT SCRIPT
# Runs a bash script with a private one-node Slurm cluster, which has its own key, socket and
# configuration, listens only at this host's own name, and is stopped afterwards.
set -eu
PATH=$PATH:/usr/sbin
cluster=$(mktemp -d)
chmod 755 "$cluster"
export SLURM_CONF=$cluster/slurm.conf
unset "${!SBATCH_@}" "${!SQUEUE_@}" "${!SCANCEL_@}" SLURM_CLUSTERS SLURM_CONF_SERVER
daemons=()
stop() {
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$cluster"
}
trap stop EXIT

await() {
  for _ in $(seq 600); do
    if "$@" >/dev/null 2>&1; then return; fi
    sleep 0.1
  done
  tail -n 20 "$cluster"/*.log >&2
  return 1
}
node_is_idle() { [[ $(sinfo --noheader --format=%t) == idle ]]; }

host=$(hostname)
cat >"$SLURM_CONF" <<EOF
ClusterName=esesim
SlurmctldHost=${host%%.*}($host)
SlurmctldPort=$1
SlurmdPort=$2
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$cluster/munge.socket
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=node NodeHostname=${host%%.*} NodeAddr=$host CPUs=4
PartitionName=main Nodes=node Default=YES
EOF
mkdir "$cluster/state" "$cluster/spool"

mungekey --create --keyfile="$cluster/munge.key"
munged --foreground --force --key-file="$cluster/munge.key" --socket="$cluster/munge.socket" \
  --pid-file="$cluster/munged.pid" --seed-file="$cluster/munged.seed" >"$cluster/munged.log" 2>&1 &
daemons+=($!)
await test -S "$cluster/munge.socket"
slurmctld -D >"$cluster/slurmctld.log" 2>&1 &
daemons+=($!)
slurmd -D -N node >"$cluster/slurmd.log" 2>&1 &
daemons+=($!)
await node_is_idle

bash "$3"
