# shellcheck shell=sh
# Four healthy adapters beside the stock tools; then stalled firmware; then a panic with error CQEs unpolled.
infiniband=0 ethernet=1 mlx4=3

modprobe -a mlx5_core mlx5_ib mlx4_core mlx4_ib rdma_ucm ib_umad
ip link set eth0 up
ip link set eth1 up
ip address add 192.0.2.1/24 dev eth0
wait_until 30 grep -q ffff:c000 /sys/class/infiniband/mlx5_1/ports/1/gids/3
serve_nvme 1 192.0.2.1
connect_nvme 1 192.0.2.1 queue_size=16,keep_alive_tmo=900
wait_until 30 test -b /dev/nvme0n1
hold_dc_qp mlx5_0 >/out/dc_qpn &
holder=$!
wait_until 30 test -s /out/dc_qpn
keep_log boot

inject $infiniband counter symbol_error_counter 41
inject $ethernet counter a_pause_mac_ctrl_frames_received_low 42
inject $ethernet counter out_of_sequence 43
record snapshot rdmadiag snapshot --interval 0
record rdma_dev rdma -j dev
record rdma_link rdma -j link
record rdma_qp rdma -j res show qp
record rdma_cq rdma -j res show cq
record devinfo ibv_devinfo -v
record devlink_info devlink -j dev info
record devlink_health devlink -j health
keep_log looking
kill $holder
wait $holder || true

mkdir -p /tmp/ports/1 /tmp/ports/257
echo '4: ACTIVE' | tee /tmp/ports/1/state >/tmp/ports/257/state
mount --bind /tmp/ports /sys/class/infiniband/mlx5_0/ports
record high_port rdmadiag ports --json --device mlx5_0
umount /sys/class/infiniband/mlx5_0/ports
echo 4.18.0-553.el8_10.x86_64 >/tmp/release
mount --bind /tmp/release /proc/sys/kernel/osrelease
record rhel_8 rdmadiag cqs --json
umount /proc/sys/kernel/osrelease
echo '0000000000000000 T _stext' >/tmp/symbols
mount --bind /tmp/symbols /proc/kallsyms
record no_cq_pool rdmadiag cqs --json
umount /proc/kallsyms

add_device rxe0 198.51.100.1 # which takes the network lock to report its port

env -u RDMADIAG_TIMEOUT rdmadiag watch --json --device mlx5_1 >/tmp/watch 2>/tmp/watch_errors &
watcher=$!
wait_until 60 grep -q watching /tmp/watch_errors
inject $infiniband stall
inject $ethernet stall
wait_until 30 grep -q no_answer /tmp/watch
timed watch_end sh -c "kill -TERM $watcher; while kill -0 $watcher 2>/dev/null && ! grep -q zombie /proc/$watcher/status; do sleep 0.1; done"
cp /tmp/watch /out/
for command in devices ports qps doctor snapshot; do
    timed "stalled_$command" rdmadiag $command --json
done
record interrupted timeout 2 rdmadiag ports
ip link set eth0 mtu 1400 & # holds that lock while it waits for the firmware
sleep 0.5
timed locked rdmadiag ports --json
inject $infiniband resume
inject $ethernet resume
record resumed rdmadiag ports --json
rdma link delete rxe0
keep_log stalled
forget_log

for adapter in $infiniband $ethernet $mlx4; do
    inject "$adapter" silence
done
inject $infiniband receive_error gsi 0x04 0x51
inject $mlx4 receive_error special 0x04 0x32
inject $ethernet send_error rc 0x13 0x88
dd if=/dev/nvme0n1 of=/dev/null bs=64k count=1 iflag=direct &
sleep 2
crash
