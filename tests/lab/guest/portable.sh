# shellcheck shell=sh
# The portable archive's live commands, healthy and then with a cable pulled, and the collector beside a snapshot.
ln -s "/opt/a b/rdmadiag" /usr/bin/rdmadiag
add_device rxe0 10.0.0.1
add_device rxe1 10.0.1.1
serve_nvme 1 10.0.0.1
connect_nvme 1 10.0.0.1

record version rdmadiag --version
record log rdmadiag log /link-down.log
record devinfo ibv_devinfo -v
for resource in qp cq cm_id; do
    record "rdma_$resource" rdma -j resource show $resource
done
for command in devices ports gids counters qps cqs mrs connections dmesg; do
    record $command rdmadiag $command --json
done
record cm_ids rdmadiag cm --json
record healthy rdmadiag doctor --json

rdmadiag watch --json --interval 0.3 >/tmp/watch 2>/tmp/watch_errors &
watcher=$!
wait_until 120 grep -q watching /tmp/watch_errors
pull_cable rxe1
wait_until 120 grep -q rxe1 /tmp/watch
# shellcheck disable=SC2046 # it opens the devices in a child
record maps cat $(pidof rdmadiag | xargs printf '/proc/%s/maps ')
kill $watcher
record watch cat /tmp/watch

record diagnose rdmadiag diagnose --json
rdmadiag snapshot >/tmp/snapshot.json
mv /tmp/snapshot.json /out
# The script is the same on arm64, where its many processes are slow to emulate.
if [ "$(uname -m)" = x86_64 ]; then
    record collect "/opt/a b/rdmadiag-collect" /tmp
    mv /tmp/rdmadiag-lab-*.tar.gz /out
fi
