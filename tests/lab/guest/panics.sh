# shellcheck shell=sh
# The scenarios that tests/lab/harness/dumps.py dumps. Each records what the kernel says just before its end.

record_truth() {
    for truth_kind in qp cq mr cm_id; do record "$truth_kind" rdma -j res show "$truth_kind"; done
    record link rdma -j link
    record dev rdma -j dev
    record gid cat /sys/class/infiniband/rxe0/ports/1/gids/1
    record nvme_state cat /sys/class/nvme/nvme0/state
}

connect_storage() { # NVME_OPTIONS: NVMe-oF over the wire, NFS within rxe1
    add_pair rxe0 192.0.2.1 rxe1 192.0.2.2
    serve_nfs
    mount_nfs 192.0.2.2
    serve_nvme 1 192.0.2.2
    connect_nvme 1 192.0.2.2 "host_traddr=192.0.2.1,$1"
    wait_until 60 test -b /dev/nvme0n1
}

has_user_connection() {
    [ "$(rdma res show qp | grep -c 'state RTS.*comm rping')" = 2 ]
}

add_user_qps() { # one that waits in INIT, and a connected pair that is held still
    ibv_rc_pingpong -d rxe0 -g 1 >/dev/null &
    rping -s -a 192.0.2.1 &
    user_server=$!
    wait_until 60 sh -c 'rdma res show cm_id | grep "LISTEN.*rping"'
    rping -c -a 192.0.2.1 &
    wait_until 60 has_user_connection
    kill -STOP $user_server $!
    sleep 1
}

# The adapters' modules find no hardware. They are loaded so that the dump holds their types and symbols.
healthy() {
    modprobe -a mlx5_ib mlx4_ib iw_cxgb4 ib_iser ib_srp
    connect_storage keep_alive_tmo=600
    add_user_qps
    record symbols grep -E ' (_stext|devices|ig|srp_client|nvme_rdma_ctrl_list|modules)\b' /proc/kallsyms
    record_truth
    panic
}

reconnecting() {
    connect_storage keep_alive_tmo=2,reconnect_delay=600
    ip link set rxe1n down
    ls /mnt &
    wait_until 120 grep connecting /sys/class/nvme/nvme0/state
    wait_until 120 sh -c '! rdma res show cm_id | grep "CONNECT.*comm nvme"'
    sleep 3
    record_truth
    panic
}

# Every connection stays up while nothing is answered: the NFS server is frozen, and the NVMe disk is a file on it.
hung() {
    ln -s /mnt/disk /tmp/disk1
    connect_storage keep_alive_tmo=600
    mkdir /tmp/freezer
    mount -t cgroup -o freezer freezer /tmp/freezer
    mkdir /tmp/freezer/nfsd
    for hung_thread in $(pidof nfsd); do echo "$hung_thread" >/tmp/freezer/nfsd/tasks; done
    echo FROZEN >/tmp/freezer/nfsd/freezer.state
    wait_until 30 grep FROZEN /tmp/freezer/nfsd/freezer.state
    dd if=/dev/zero of=/dev/nvme0n1 bs=4096 count=1 conv=fsync &
    mkdir /mnt/new &
    sleep 2
    record stack cat /proc/$!/stack
    record_truth
    echo 1 >/proc/sys/kernel/hung_task_panic
    echo 1 >/proc/sys/kernel/hung_task_check_interval_secs
    echo 12 >/proc/sys/kernel/hung_task_timeout_secs
    sleep 60
}

# The host overwrites the start of a function that has not yet run with an invalid instruction.
oops() {
    connect_storage keep_alive_tmo=600
    record function grep ' rxe_query_qp\b' /proc/kallsyms
    echo 1 >/proc/sys/kernel/panic_on_oops
    wait_until 600 test -e /out/broken
    rdma res show qp
}

dumped_from_outside() {
    connect_storage keep_alive_tmo=600
    record_truth
    touch /out/connected
    wait_until 600 test -e /out/connected-dumped
    modprobe qemu_fw_cfg
    touch /out/announced
    wait_until 600 test -e /out/announced-dumped
}
