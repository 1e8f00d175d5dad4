# shellcheck shell=sh
# Storage over a path that can be lost, for test_replay_lab.py. Path N joins the device cN (10.N.0.1) to sN (10.N.0.2).

# Through a bridge, so that one end can lose its carrier alone, and with real ARP, on which reconnecting depends.
add_path() { # N
    ip link add "br$1" up arp off type bridge
    add_path_end "$1" c 1 2
    add_path_end "$1" s 2 1
}

add_path_end() { # N LETTER HOST FAR_HOST
    ip link add "$2$1n" type veth peer name "$2$1p"
    ip link set "$2$1p" master "br$1" up
    echo 1 >"/proc/sys/net/ipv4/conf/$2$1n/accept_local"
    attach_rxe "$2$1" "10.$1.0.$3"
    if ip rule del pref 0 2>/dev/null; then ip rule add pref 100 lookup local; fi
    ip route add "10.$1.0.$4" dev "$2$1n" src "10.$1.0.$3" table "$1$3"
    ip rule add pref 10 iif lo to "10.$1.0.$4" lookup "$1$3"
}

lose_path() { # N FAULT
    case $2 in
    port-down) ip link set "c$1p" down ;;
    one-way) cut_wire "c$1" ;;
    silent) cut_wire "c$1" "s$1" ;;
    esac
}

restore_path() { # N FAULT
    case $2 in
    port-down) ip link set "c$1p" up ;;
    one-way) mend_wire "c$1" ;;
    silent) mend_wire "c$1" "s$1" ;;
    esac
}

now() {
    read -r now_seconds _ </proc/uptime
    echo "$now_seconds"
}

connected_qps() { # N
    rdma res show qp link "c$1/1" | awk '/type RC/ && /state RTS/ { printf "%s ", $4 }'
}

# Writes /out/NAME.result: a line for each fact.
lose_under() { # NAME N FAULT SECONDS COMMAND...
    name=$1 path=$2 fault=$3 seconds=$4
    shift 4
    {
        echo "before $(connected_qps "$path")"
        lose_path "$path" "$fault"
        echo "lost $(now)"
        (sleep "$seconds" && restore_path "$path" "$fault" && echo "restored $(now)") &
        if "$@" >/dev/null 2>&1; then echo "status 0"; else echo "status $?"; fi
        echo "done $(now)"
        wait
        echo "after $(connected_qps "$path")"
    } >"/tmp/$name.result"
    mv "/tmp/$name.result" /out/
}

share_subsystem() { # N OTHER: path N leads to the subsystem of path OTHER too
    port=/sys/kernel/config/nvmet/ports/$1
    mkdir "$port"
    echo ipv4 >"$port/addr_adrfam"
    echo rdma >"$port/addr_trtype"
    echo "10.$1.0.2" >"$port/addr_traddr"
    echo 4420 >"$port/addr_trsvcid"
    ln -s "/sys/kernel/config/nvmet/subsystems/lab$2" "$port/subsystems/"
}

disk_of() { # N
    for disk in /sys/block/nvme*n1; do
        [ -b "/dev/${disk##*/}" ] && [ "$(cat "$disk/device/subsysnqn")" = "lab$1" ] && echo "/dev/${disk##*/}" && return
    done
    return 1
}

read_block() { # DISK
    dd if="$1" of=/dev/null bs=4096 count=1 iflag=direct
}

# Version 4.0, because later ones would see one server behind all the addresses and share one transport.
mount_path() { # N OPTIONS
    mkdir "/mnt/$1"
    mount -t nfs4 -o "vers=4.0,proto=rdma,port=20049,addr=10.$1.0.2,clientaddr=0.0.0.0,$2" "10.$1.0.2:/" "/mnt/$1"
}
