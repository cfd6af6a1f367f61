#!/usr/bin/env bash
# two-hosts.sh COMMAND...: runs the command on the first of two hosts, 10.77.0.1 and 10.77.0.2.
# They are network namespaces that go when it ends, so it needs root. For example:
#   scripts/two-hosts.sh mpirun --bind-to none -H 10.77.0.1:2,10.77.0.2:2 ./program
set -euo pipefail
self=$(realpath "$0")

on_host() {
  local name=host${1##*.}
  shift
  # shellcheck disable=SC2016  # the inner shell expands them
  exec ip netns exec "$name" unshare --uts sh -c 'hostname "$0" && exec "$@"' "$name" "$@"
}

make_hosts() {
  mount -t tmpfs tmpfs /run
  mount -t tmpfs tmpfs /dev/shm
  for k in 1 2; do ip netns add host$k; done
  ip -n host1 link add cable type veth peer name cable netns host2
  for k in 1 2; do
    printf '%s\n' "address add 10.77.0.$k/24 dev cable" 'link set lo up' 'link set cable up' |
      ip -n host$k -batch -
  done
  # MPI passes over a link that has no carrier yet.
  for k in 1 2; do
    until [[ $(ip -n host$k -brief link show cable) == *' UP '* ]]; do sleep 0.02; done
  done
}

case ${1-} in
  --as-ssh) on_host "$2" sh -c "${*:3}" ;;
  --inside)
    make_hosts
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_plm_rsh_agent="$self --as-ssh"
    # Two runs at once have the same host names and process numbers, which name MPI's folders.
    export OMPI_MCA_orte_tmpdir_base=/run
    (on_host 10.77.0.1 "${@:2}")
    ;;
  *) exec unshare --mount --net --pid --kill-child --mount-proc "$self" --inside "$@" ;;
esac
