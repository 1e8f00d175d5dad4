# shellcheck shell=sh
# Provokes real failures and leaves what each printed as /out/FAULT.PROGRAM.log.

add_switched_pair rxe0 192.0.2.1 rxe1 192.0.2.2
serve_nvme 1 192.0.2.2

logged() { dmesg | grep -qE "$1"; }
nvme_is() { [ "$(cat /sys/class/nvme/nvme0/state)" = "$1" ]; }
has_no_controller() { [ ! -e /sys/class/nvme/nvme0 ]; }

break_nvme() { # BREAK MEND
    dmesg --clear
    connect_nvme 1 192.0.2.2 host_traddr=192.0.2.1,keep_alive_tmo=5,reconnect_delay=2
    wait_until 30 test -e /dev/nvme0n1
    sleep 1
    $1
    dd if=/dev/nvme0n1 of=/dev/null bs=64k count=16 iflag=direct 2>/dev/null &
    wait_until 120 logged "Reconnecting in"
    sleep 4
    $2
}

under_nvme() { # FAULT BREAK MEND
    break_nvme "$2" "$3"
    wait_until 120 nvme_is live
    wait $! || true
    dmesg >"/out/$1.nvme.log"
    echo 1 >/sys/class/nvme/nvme0/delete_controller
    wait_until 30 has_no_controller
}

listening() { netstat -ltn | grep -q ":$1 "; }

# Each leaves the client's output, with the server's ended.
run_pair() { # LOG SERVER_BUG CLIENT_BUG PROGRAM ARGUMENT...
    pair_log=/out/$1.log server_bug=$2 client_bug=$3 pair_port=$((${pair_port:-18600} + 1))
    shift 3
    LD_PRELOAD=/usr/bin/plant PLANT=$server_bug "$@" -d rxe1 -p $pair_port >/dev/null 2>&1 &
    wait_until 30 listening $pair_port
    LD_PRELOAD=/usr/bin/plant PLANT=$client_bug timeout 60 "$@" -d rxe0 -p $pair_port 127.0.0.1 >"$pair_log" 2>&1 || true
    kill $! 2>/dev/null || true
    wait $! 2>/dev/null || true
}

with_memlock() { # LOG KIB PROGRAM ARGUMENT...
    memlock_log=/out/$1.log
    shift
    # shellcheck disable=SC2016 # the inner shell expands them
    as_nobody sh -c 'ulimit -l "$0" && exec "$@"' "$@" >"$memlock_log" 2>&1 || true
}

keep_rxe_log() { # FAULT: only newer kernels log a failed completion
    dmesg --read-clear | grep make_send_cqe >"/out/$1.rxe.log" || rm "/out/$1.rxe.log"
}

run_pair bad-rkey.perftest bad_rkey none ib_write_bw -x 1 -F -n 10
keep_rxe_log bad-rkey
run_pair no-receive.pingpong no_receive few_retries ibv_rc_pingpong -g 1 -e
keep_rxe_log no-receive
cut_wire rxe0
run_pair silent-loss.pingpong none few_retries ibv_rc_pingpong -g 1 -e
keep_rxe_log silent-loss
run_pair silent-loss.perftest none few_retries ib_write_bw -x 1 -F -n 10
mend_wire rxe0

chmod 666 /dev/infiniband/*
with_memlock low-memlock.pingpong 32 ibv_rc_pingpong -d rxe0 -g 1 -s 1048576
with_memlock low-memlock.pingpong-64k 64 ibv_rc_pingpong -d rxe0 -g 1 -s 1048576

under_nvme target-stopped "stop_nvme_target 1" "start_nvme_target 1"
under_nvme silent-loss "cut_wire rxe0 rxe1" "mend_wire rxe0 rxe1"

# Last, because on 6.12 Soft-RoCE does not connect again after it has sent on a port that was down.
break_nvme "pull_cable rxe0" "plug_cable rxe0"
wait_until 8 nvme_is live 2>/dev/null || true
dmesg >/out/link-down.nvme.log
