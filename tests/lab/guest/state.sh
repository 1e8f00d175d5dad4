# shellcheck shell=sh
# Records the state commands beside their oracles, from a host without RDMA to one in trouble.

ours() { # NAME ARGUMENT...
    ours_name=$1
    shift
    record "$ours_name" rdmadiag "$@" --json
}

hold() { # NAME DEVICE STEADY CHURNING
    hold_qps "$2" "$3" "$4" >"/tmp/$1" &
    wait_until 300 sh -c "grep -q '}' /tmp/$1 || ! kill -0 $!"
    kill -0 $!
    cp "/tmp/$1" "/out/$1"
}

record no_module rdmadiag qps
record no_module_watch rdmadiag watch --duration 0.1
record modules_after_looking cat /proc/modules
modprobe ib_core
record no_device rdmadiag devices
record modules_after_verbs cat /proc/modules

add_switched_pair rxe0 192.0.2.1 rxe1 192.0.2.2
serve_nvme 1 192.0.2.2
connect_nvme 1 192.0.2.2 host_traddr=192.0.2.1,keep_alive_tmo=300,reconnect_delay=3
serve_nfs
mount_nfs 192.0.2.2
ip -6 addr add 2001:db8::1/64 dev rxe0n nodad
hold holder rxe0 3 0
holder=$!

for command in devices ports gids qps cqs mrs cm connections; do
    ours $command $command
    record "${command}_text" env COLUMNS=80 rdmadiag $command
done
for resource in qp cq mr cm_id; do
    record "rdma_$resource" rdma -j -d res show $resource
done
record rdma_dev rdma -j dev
record rdma_link rdma -j link
record rdma_summary rdma -j res
record devinfo ibv_devinfo -v
record rdma_counters_before rdma -j stat show link rxe0/1
ours counters counters --device rxe0/1
record rdma_counters_after rdma -j stat show link rxe0/1
rdmadiag snapshot --interval 0 /out/snapshot.json

chmod 600 /dev/infiniband/uverbs*
for command in ports qps mrs; do
    record "nobody_$command" as_nobody rdmadiag $command --json
done
record nobody_watch as_nobody rdmadiag watch --duration 0.1

connect_nvme 1 192.0.2.2 host_traddr=192.0.2.1,keep_alive_tmo=300,duplicate_connect
ours twins connections --ulp nvme
echo 1 >/sys/class/nvme/nvme1/delete_controller
stop_nvme_target 1
wait_until 30 grep -q connecting /sys/class/nvme/nvme0/state
echo 0 >/proc/fs/nfsd/threads
wait_until 30 sh -c '! grep -q CONNECTED /sys/kernel/sunrpc/xprt-switches/*/*-rdma/xprt_state'
ours broken connections
echo 1 >/sys/class/nvme/nvme0/delete_controller

hold churner rxe1 1000 2000
churner=$!
for round in 1 2 3 4; do
    rdmadiag qps --device rxe1 --json >/tmp/churn$round
done
mv /tmp/churn? /out/
kill $churner $holder
wait $churner $holder 2>/dev/null || true

ip link add flakyn up type dummy
while [ ! -e /tmp/enough ]; do
    rdma link add flaky type rxe netdev flakyn
    rdma link delete flaky
done &
for round in 1 2 3 4; do
    for command in qps ports; do ours "flaky_$command$round" $command; done
done
touch /tmp/enough
wait $!

rdmadiag watch --json --interval 0.3 >/tmp/watch 2>/tmp/watch_errors &
watcher=$!
seen() { # COUNT PATTERN
    wait_until 30 sh -c "[ \$(grep -c '$2' /tmp/watch) -ge $1 ]" || true
}
wait_until 30 grep -q watching /tmp/watch_errors
pull_cable rxe0
seen 1 'ACTIVE to DOWN'
plug_cable rxe0
seen 1 'DOWN to ACTIVE'
ip link set rxe0n mtu 1400
ip link set flakyn down
record removal timeout 20 rdma link delete rxe0
seen 1 device_removed
rdma link add rxe0 type rxe netdev rxe0n
seen 1 device_added
sleep 1
ip link set rxe0n down
seen 2 'ACTIVE to DOWN'
kill -TERM $watcher
watch_status=0
wait $watcher || watch_status=$?
record watch sh -c "cat /tmp/watch; cat /tmp/watch_errors >&2; exit $watch_status"
record watch_diagnosed rdmadiag log --json /tmp/watch
