# shellcheck shell=sh
# What every guest script can call. Modules load on demand, so a script starts on a host without RDMA.

record() { # NAME COMMAND...: keeps its output and exit status for run[NAME], and never fails
    record_name=$1 record_status=0
    shift
    "$@" >"/tmp/$record_name.stdout" 2>"/tmp/$record_name.stderr" || record_status=$?
    echo $record_status >"/tmp/$record_name.status"
    mv "/tmp/$record_name.stdout" "/tmp/$record_name.stderr" "/tmp/$record_name.status" /out/
}

wait_until() { # SECONDS COMMAND...
    wait_end=$(($(date +%s) + $1))
    shift
    until "$@" >/dev/null 2>&1; do
        [ "$(date +%s)" -le $wait_end ] || { echo "gave up waiting for: $*" >&2 && return 1; }
        sleep 0.2
    done
}

as_nobody() { # COMMAND...
    setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

load_rdma() {
    modprobe -a crc32_generic veth sch_netem rdma_rxe rdma_ucm
}

attach_rxe() { # NAME ADDRESS: an RDMA device on the netdev NAMEn
    ip addr add "$2/24" dev "$1n"
    ip link set "$1n" up
    rdma link add "$1" type rxe netdev "$1n"
}

add_device() { # NAME ADDRESS: one device; what it sends to itself never reaches a wire
    load_rdma
    ip link add "$1n" type veth peer name "$1p"
    ip link set "$1p" up
    attach_rxe "$1" "$2"
}

add_pair() { # NAME ADDRESS NAME ADDRESS: two devices on the ends of one wire, which cut_wire can cut
    load_rdma
    ip link add "$1n" type veth peer name "$3n"
    attach_pair "$@"
}

add_switched_pair() { # NAME ADDRESS NAME ADDRESS: the same through a switch, so that pull_cable takes one port down
    load_rdma
    ip link add "$1s" up type bridge
    for pair_end in "$1" "$3"; do
        ip link add "${pair_end}n" type veth peer name "${pair_end}p"
        ip link set "${pair_end}p" master "$1s" up
    done
    attach_pair "$@"
}

attach_pair() { # NAME ADDRESS NAME ADDRESS
    for pair_end in "$1n" "$3n"; do
        echo 1 >"/proc/sys/net/ipv4/conf/$pair_end/accept_local"
    done
    attach_rxe "$1" "$2"
    attach_rxe "$3" "$4"
    route_over_wire "$1n" "$2" "$3n" "$4"
    route_over_wire "$3n" "$4" "$1n" "$2"
}

# Both addresses are local, so without a rule ahead of the local table rdma_cm would connect a device to itself.
route_over_wire() { # NETDEV ADDRESS FAR_NETDEV FAR_ADDRESS
    wire_table=$((100 + $(cat "/sys/class/net/$1/ifindex")))
    if ip rule del pref 0 2>/dev/null; then ip rule add pref 100 lookup local; fi
    ip route add "$4" dev "$1" table $wire_table
    ip rule add pref 10 iif lo from "$2" to "$4" lookup $wire_table
    ip neigh replace "$4" dev "$1" lladdr "$(cat "/sys/class/net/$3/address")" nud permanent
}

cut_wire() { # NAME...: what these devices send is lost, and their ports stay up
    for wire_end; do tc qdisc add dev "${wire_end}n" root netem loss 100%; done
}

mend_wire() { # NAME...
    for wire_end; do tc qdisc del dev "${wire_end}n" root; done
}

pull_cable() { # NAME, of add_device or add_switched_pair
    ip link set "$1p" down
}

plug_cable() { # NAME
    ip link set "$1p" up
}

serve_nvme() { # NUMBER ADDRESS: the subsystem labNUMBER, on port 4420 of an address of its own
    modprobe -a loop nvmet-rdma nvme-rdma
    [ -d /sys/kernel/config/nvmet ] || mount -t configfs configfs /sys/kernel/config
    nvme_subsystem=/sys/kernel/config/nvmet/subsystems/lab$1 nvme_port=/sys/kernel/config/nvmet/ports/$1
    truncate -s 16M "/tmp/disk$1"
    losetup "/dev/loop$1" "/tmp/disk$1"
    mkdir "$nvme_subsystem" "$nvme_subsystem/namespaces/1" "$nvme_port"
    echo 1 >"$nvme_subsystem/attr_allow_any_host"
    printf %s "/dev/loop$1" >"$nvme_subsystem/namespaces/1/device_path"
    echo 1 >"$nvme_subsystem/namespaces/1/enable"
    echo ipv4 >"$nvme_port/addr_adrfam"
    echo rdma >"$nvme_port/addr_trtype"
    echo "$2" >"$nvme_port/addr_traddr"
    echo 4420 >"$nvme_port/addr_trsvcid"
    start_nvme_target "$1"
}

start_nvme_target() { # NUMBER
    ln -s "/sys/kernel/config/nvmet/subsystems/lab$1" "/sys/kernel/config/nvmet/ports/$1/subsystems/"
}

stop_nvme_target() { # NUMBER
    rm "/sys/kernel/config/nvmet/ports/$1/subsystems/lab$1"
}

connect_nvme() { # NUMBER ADDRESS [OPTIONS]: host_traddr=ADDRESS among the options picks a pair's other end
    echo "transport=rdma,traddr=$2,trsvcid=4420,nqn=lab$1${3:+,$3}" >/dev/nvme-fabrics
}

serve_nfs() { # exports /export on port 20049 of every device
    modprobe -a nfsd rpcrdma nfsv4
    mkdir -p /export /var/lib/nfs/v4recovery
    mount -t tmpfs export /export
    mount -t nfsd nfsd /proc/fs/nfsd
    touch /etc/exports /var/lib/nfs/etab /var/lib/nfs/rmtab
    exportfs -o rw,fsid=0,insecure,no_root_squash '*:/export'
    rpc.mountd -N 2 -N 3
    rpc.nfsd -N 3 --grace-time 10 --lease-time 10 2
    echo "rdma 20049" >/proc/fs/nfsd/portlist
}

mount_nfs() { # ADDRESS [OPTIONS]: on /mnt
    mount -t nfs4 -o "vers=4.2,proto=rdma,port=20049,addr=$1,clientaddr=$1${2:+,$2}" "$1:/" /mnt
}

panic() {
    sync
    echo c >/proc/sysrq-trigger
}
