"""A host's sysfs and procfs, laid out as the kernel's ABI documents describe, for $RDMADIAG_SYSROOT."""
import json
import os
import shutil
import struct

ROOT_PORT, UPSTREAM, NIC_PORT, GPU_PORT = "0000:16:02.0", "0000:17:00.0", "0000:18:00.0", "0000:18:01.0"
NIC, GPU = "0000:19:00.0", "0000:1a:00.0"
IB = [f"/sys/class/infiniband/mlx5_{number}" for number in range(3)]
IB_PORT = f"{IB[0]}/ports/1"
ROCE = "/sys/class/infiniband/mlx5_3"
ROCE_PORT = f"{ROCE}/ports/1"
LINK_LOCAL, IPV4 = "fe80:0000:0000:0000:0e42:a1ff:fe00:0003", "0000:0000:0000:0000:0000:ffff:c000:0207"
DOWN = {"state": "1: DOWN", "phys_state": "2: Polling", "lid": "0xffff", "sm_lid": "0x0"}
NO_GID = ":".join(["0000"] * 8)


def pci(function):
    return f"/sys/bus/pci/devices/{function}"


def config_space(acs_control):
    """AER at 0x100, which links to ACS at 0x148."""
    space = bytearray(4096)
    struct.pack_into("<I", space, 0x100, 0x148 << 20 | 1 << 16 | 0x01)
    struct.pack_into("<IHH", space, 0x148, 1 << 16 | 0x0d, 0x5f, acs_control)
    return bytes(space)


class Host:
    """Healthy to begin with: three InfiniBand ports, one RoCE port, and a GPU under the first adapter's switch."""

    def __init__(self, root, name="node01"):
        self.root = root
        self.env = {"RDMADIAG_SYSROOT": str(root)}
        self.write("/proc", {
            "sys/kernel/hostname": name, "sys/kernel/osrelease": "6.12.30", "uptime": "200000.00 1.00",
            "sys/kernel/random/boot_id": f"boot-of-{name}", "cpuinfo": "processor\t: 0\nflags\t\t: fpu sse2",
            "cmdline": "root=/dev/sda1 iommu=pt rd.iscsi.password=hunter2"})
        self.write("/", {"dev/kmsg": "6,1,1000000,-;Linux is up", "sys/class/iommu/dmar0/uevent": "",
                         "sys/module/mlx5_ib/refcnt": 0,
                         "sys/module/nvidia/taint": "POE", "sys/module/nvidia_peermem/version": "550.54"})
        self.add_process("self")
        for path in ([ROOT_PORT], [ROOT_PORT, UPSTREAM], [ROOT_PORT, UPSTREAM, NIC_PORT],
                     [ROOT_PORT, UPSTREAM, GPU_PORT]):
            self.add_function(path, 0x1000, 0x060400)
        self.add_function([ROOT_PORT, UPSTREAM, GPU_PORT, GPU], 0x10de, 0x030200)
        self.add_infiniband(0, [ROOT_PORT, UPSTREAM, NIC_PORT, NIC])
        for number in (1, 2):
            self.add_infiniband(number, self.add_slot(number))
        self.add_roce(3, self.add_slot(3))

    def path(self, name):
        return self.root / name.lstrip("/")

    def write(self, directory, files):
        for name, content in files.items():
            path = self.path(directory) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else f"{content}\n".encode())

    def link(self, name, target):
        self.path(name).parent.mkdir(parents=True, exist_ok=True)
        self.path(name).symlink_to(os.path.relpath(self.path(target), self.path(name).parent.resolve()))

    def remove(self, name):
        path = self.path(name)
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()

    def add_process(self, pid, memlock="unlimited", pinned_kib=0, capabilities=0, **environment):
        self.write(f"/proc/{pid}", {
            "limits": "Limit                     Soft Limit           Hard Limit           Units     \n"
                      f"Max locked memory         {memlock:<20} unlimited            bytes     ",
            "status": f"Name:\ttrain\nVmPin:\t{pinned_kib:8} kB\nCapEff:\t{capabilities:016x}",
            "uid_map": "         0          0 4294967295",
            "environ": b"".join(f"{name}={value}\0".encode() for name, value in environment.items())})

    def add_function(self, path, vendor, class_code):
        place = "/sys/devices/pci0000:00/" + "/".join(path)
        self.write(place, {
            "vendor": f"{vendor:#06x}", "device": "0x101b", "class": f"{class_code:#08x}", "config": config_space(0),
            "current_link_speed": "16.0 GT/s PCIe", "max_link_speed": "16.0 GT/s PCIe", "current_link_width": 16,
            "max_link_width": 16, "aer_dev_correctable": "RxErr 0\nTOTAL_ERR_COR 0", "iommu_group/type": "identity",
            "aer_dev_nonfatal": "TOTAL_ERR_NONFATAL 0", "aer_dev_fatal": "TOTAL_ERR_FATAL 0"})
        self.link(pci(path[-1]), place)
        return place

    def add_slot(self, number):
        self.add_function([f"0000:{number + 3}0:02.0"], 0x8086, 0x060400)
        return [f"0000:{number + 3}0:02.0", f"0000:{number + 3}1:00.0"]

    def add_adapter(self, number, path, class_code, board, port):
        function = self.add_function(path, 0x15b3, class_code)
        place = f"{function}/infiniband/mlx5_{number}"
        self.write(place, {"node_type": "1: CA", "fw_ver": "20.39.1002", "board_id": board, "hca_type": "MT4123",
                           "node_guid": f"0c42:a103:0000:000{number}"})
        self.write(f"{place}/ports/1", {
            "state": "4: ACTIVE", "phys_state": "5: LinkUp", "rate": "200 Gb/sec (4X HDR)", "pkeys/0": "0xffff",
            "counters/symbol_error": 0, "counters/link_downed": 0, "counters/port_rcv_packets": 0,
            "hw_counters/packet_seq_err": 0, **port})
        self.link(f"{function}/driver", "/sys/bus/pci/drivers/mlx5_core")
        self.link(f"{place}/device", function)
        self.link(f"/sys/class/infiniband/mlx5_{number}", place)
        self.write("/", {f"sys/class/infiniband_verbs/uverbs{number}/ibdev": f"mlx5_{number}",
                         f"dev/infiniband/uverbs{number}": ""})

    def add_infiniband(self, number, path):
        self.add_adapter(number, path, 0x020700, "MT_0000000223", {
            "link_layer": "InfiniBand", "lid": hex(number + 7), "sm_lid": "0x1",
            "gids/0": f"fe80:0000:0000:0000:0c42:a103:0000:000{number}"})
        self.write(f"/sys/class/infiniband_mad/umad{number}", {"ibdev": f"mlx5_{number}", "port": 1})

    def add_roce(self, number, path):
        port = {"link_layer": "Ethernet", "cap_mask": "0x00010000", "lid": "0x0", "sm_lid": "0x0", "gids/4": NO_GID}
        for index, gid in enumerate([LINK_LOCAL, LINK_LOCAL, IPV4, IPV4]):
            port |= {f"gids/{index}": gid, f"gid_attrs/ndevs/{index}": f"eth{number}",
                     f"gid_attrs/types/{index}": "RoCE v2" if index % 2 else "IB/RoCE v1"}
        self.add_adapter(number, path, 0x020000, "MT_0000000359", port)
        self.add_netdev(f"eth{number}")

    def add_netdev(self, name):
        self.write(f"/sys/class/net/{name}", {
            "mtu": 9000, "operstate": "up", "flags": "0x1003", "speed": 200000, "carrier_down_count": 1,
            "statistics/rx_crc_errors": 0, "statistics/rx_packets": 5})

    def add_bond(self, **statuses):
        self.write("/sys/class/net/bond0", {"bonding/slaves": " ".join(statuses)})
        for member, status in statuses.items():
            self.add_netdev(member)
            self.write(f"/sys/class/net/{member}", {"bonding_slave/mii_status": status})
            self.link(f"/sys/class/net/{member}/master", "/sys/class/net/bond0")

    def snapshot(self, rdmadiag, *words):
        return json.loads(rdmadiag.run("snapshot", "--interval", "0.01", *words, env=self.env).stdout)

    def planted(self, rdmadiag, facts=(), **sections):
        """A snapshot file with more in it: what only netlink shows."""
        snapshot = self.snapshot(rdmadiag)
        snapshot["gaps"] = []
        snapshot["facts"] += [{"subject": subject, "key": key, "value": value} for subject, key, value in facts]
        for section, records in sections.items():
            snapshot[section] += records
        return save(snapshot, self.root.parent / "planted.json")

    def doctor(self, rdmadiag, *words, interval=0.01):
        return Checks(rdmadiag.run("doctor", "--json", "--interval", interval, *words, env=self.env, status=None))


class Checks:
    def __init__(self, done):
        assert done.stdout, done.stderr
        self.all = json.loads(done.stdout)["checks"]
        assert done.returncode == int(any(check["result"] == "fail" for check in self.all)), done.stderr
        assert all(check["detail"] and (check["result"] == "pass") != ("fix" in check) for check in self.all)

    def worst(self, check_id, subject=None):
        return next(check for check in self.all if check["id"] == check_id and subject in (None, check["subject"]))

    def troubles(self):
        return {(check["id"], check["result"]) for check in self.all if check["result"] in ("warn", "fail")}


def save(snapshot, path):
    path.write_text(json.dumps(snapshot))
    return path


def doctor_from(rdmadiag, path, *words):
    return Checks(rdmadiag.run("doctor", "--json", "--from", path, *words, status=None))
