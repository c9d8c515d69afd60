#!/usr/bin/env bash
# Runs a command beside a real one-node Slurm, which lives in its own network and mount namespaces.
set -euo pipefail
export PATH="$PATH:/usr/sbin:/sbin"

if [[ -z ${LATRECON_TEST_SLURM:-} ]]; then
    if [[ $EUID != 0 ]]; then
        echo "Starting Slurm needs root. Run this in a container or a virtual machine." >&2
        exit 1
    fi
    if ! hash slurmctld slurmd sbatch munged ip 2> /dev/null; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
            slurmctld slurmd slurm-client munge iproute2 > /dev/null
    fi
    LATRECON_TEST_SLURM=1 exec unshare --net --mount bash "$0" "$@"
fi

state=$(mktemp -d)
chmod 755 "$state"
daemons=()
finish() {
    kill "${daemons[@]}" 2> /dev/null || true
    wait
    rm -rf "$state"
}
trap finish EXIT

ip link set lo up
# With no address but 127.0.0.1, getaddrinfo resolves nothing.
ip address add 127.0.0.2/8 dev lo

node=$(hostname -s)
mkdir "$state"/{etc,controller,node}
cat > "$state/etc/slurm.conf" << END
ClusterName=test
SlurmctldHost=$node(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0
# The node claims what the shipped profile asks for, whatever this machine has.
SlurmdParameters=config_overrides
NodeName=$node NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000
PartitionName=main Nodes=$node Default=YES State=UP
END
# Jobs do not inherit SLURM_CONF, so the file must be in its usual place.
mount --bind "$state/etc" /etc/slurm

(umask 077 && head -c 128 /dev/urandom > "$state/munge.key")
munged --foreground --key-file="$state/munge.key" --socket="$state/munge.socket" \
    --pid-file="$state/munged.pid" --seed-file="$state/munged.seed" > "$state/munged.log" 2>&1 &
daemons+=($!)
for _ in $(seq 100); do [[ -S $state/munge.socket ]] && break || sleep 0.1; done
slurmctld -D > "$state/slurmctld.log" 2>&1 &
daemons+=($!)
slurmd -D > "$state/slurmd.log" 2>&1 &
daemons+=($!)

for _ in $(seq 60); do
    if [[ $(sinfo --noheader --format=%t 2> /dev/null) == idle ]]; then
        "$@"
        exit
    fi
    sleep 0.5
done
echo "Slurm did not start:" >&2
tail -n 20 "$state"/*.log >&2
exit 1
