#!/usr/bin/env bash
# Runs a sharded figure on a real one-node Slurm, and compares it with a local run.
# Needs root, slurm-wlm, munge, iproute2 and the extra `slurm`. The cluster lives in private
# network, mount and process namespaces, so it touches no other Slurm and ends with this script.
set -euo pipefail
[[ "${1:-}" == inside ]] || exec unshare --net --mount --pid --fork --mount-proc bash "$0" inside
root="$(cd "$(dirname "$0")/.." && pwd)"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch" && cd "$scratch" && mkdir etc state spool cluster local

ip link set lo up
ip address add 127.0.0.2/8 dev lo  # Slurm's look-ups fail with no address but 127.0.0.1.
host="$(hostname -s)"
cat >etc/slurm.conf <<END
ClusterName=trial
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES State=UP
END
mount --bind etc /etc/slurm  # The executor ignores SLURM_CONF.
mungekey --create --keyfile munge.key
munged --force --key-file "$scratch/munge.key" --socket "$scratch/munge.socket" \
    --pid-file "$scratch/munge.pid" --log-file "$scratch/munge.log" --seed-file "$scratch/munge.seed"
slurmctld
slurmd
for _ in {1..30}; do sinfo --noheader | grep -q idle && break || sleep 1; done

cd "$root"
slurm=(--profile profiles/slurm)
slurm+=(--slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2)
smoke=(fig_3_8 --configfile "$root/config/smoke.yaml")
snakemake "${smoke[@]}" --directory "$scratch/cluster" "${slurm[@]}" \
    --config 'experiments={spectra: {shards: 2}}' 2>&1 | tee "$scratch/log"
snakemake "${smoke[@]}" --directory "$scratch/local" --quiet all
for file in results/{data,fits,curvature}/spectra.parquet figures/fig_3_8.{png,pdf}; do
    cmp "$scratch"/{cluster,local}/smoke/"$file"
done
echo "$(grep -c 'submitted with SLURM' "$scratch/log") Slurm jobs gave the local run's bytes."

# Slurm cancels the first attempt, and the config is edited while the second one waits.
node() { scontrol update NodeName="$host" State="$1" Reason=trial; }
queued() { until squeue --noheader --states PENDING --format "$1" | grep .; do sleep 1; done; }
cp config/smoke.yaml "$scratch/mine.yaml"
node DRAIN
snakemake symmetries --configfile "$scratch/mine.yaml" --directory "$scratch/cluster" "${slurm[@]}" \
    >"$scratch/log" 2>&1 &
first="$(queued '%m %l')"
scancel --user root
second="$(queued '%m %l')"
sed -i 's/symmetries: {n_hidden: \[2\]/symmetries: {n_hidden: [3]/' "$scratch/mine.yaml"
node RESUME
wait $! && exit 1
echo "The first attempt asked for $first, and the second for $second."
test "$first, $second" == "600M 2:00, 1200M 4:00"
grep "changed after this job was planned" "$scratch/cluster/smoke/results/logs/studies/symmetries.log"
