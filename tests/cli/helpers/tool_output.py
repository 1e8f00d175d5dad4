"""Output in the shapes that the tools' sources print. The values are made up."""


def ibstat(device="mlx5_0", state="Active", physical="LinkUp", rate=200, lid=12, sm=1, layer="InfiniBand", card=1,
           function=0):
    guid = 0xb8599f0300000000 + 16 * card
    return (f"CA '{device}'\n\tCA type: MT4123\n\tNumber of ports: 1\n\tFirmware version: 20.39.1002\n"
            f"\tHardware version: 0\n\tNode GUID: {guid + function:#018x}\n\tSystem image GUID: {guid:#018x}\n"
            f"\tPort 1:\n\t\tState: {state}\n\t\tPhysical state: {physical}\n\t\tRate: {rate}\n\t\tBase lid: {lid}\n"
            f"\t\tLMC: 0\n\t\tSM lid: {sm}\n\t\tCapability mask: 0x2651e848\n\t\tPort GUID: {guid + function:#018x}\n"
            f"\t\tLink layer: {layer}\n")


DOWN = {"state": "Down", "physical": "Polling", "rate": 10, "lid": 65535, "sm": 0}


def ibv_devinfo(device="mlx5_0", state="PORT_ACTIVE (4)", lid=12, sm=1, layer="InfiniBand"):
    flags = "".join(f"\t\t\t\t\t{flag}\n" for flag in ["BAD_QKEY_CNTR", "AUTO_PATH_MIG", "PORT_ACTIVE_EVENT"] * 8)
    return (f"hca_id:\t{device}\n\ttransport:\t\t\tInfiniBand (0)\n\tfw_ver:\t\t\t\t20.39.1002\n"
            "\tnode_guid:\t\t\tb859:9f03:0000:0010\n\tvendor_id:\t\t\t0x02c9\n\tvendor_part_id:\t\t\t4123\n"
            "\tboard_id:\t\t\tMT_0000000223\n\tphys_port_cnt:\t\t\t1\n\tdevice_cap_flags:\t\t0x21361c36\n"
            f"{flags}\tmax_qp:\t\t\t\t131072\n\t\tport:\t1\n\t\t\tstate:\t\t\t{state}\n\t\t\tmax_mtu:\t\t4096 (5)\n"
            f"\t\t\tactive_mtu:\t\t4096 (5)\n\t\t\tsm_lid:\t\t\t{sm}\n\t\t\tport_lid:\t\t{lid}\n"
            f"\t\t\tport_lmc:\t\t0x00\n\t\t\tlink_layer:\t\t{layer}\n\n")


def ibstatus(state="4: ACTIVE", lid="0xc", sm="0x1"):
    return ("Infiniband device 'mlx5_0' port 1 status:\n\tdefault gid:\t fe80:0000:0000:0000:b859:9f03:0000:0010\n"
            f"\tbase lid:\t {lid}\n\tsm lid:\t\t {sm}\n\tstate:\t\t {state}\n\tphys state:\t 5: LinkUp\n"
            "\trate:\t\t 200 Gb/sec (4X HDR)\n\tlink_layer:\t InfiniBand\n\n")


def show_gids(device="mlx5_2"):
    local, mapped = "fe80:0000:0000:0000:ba59:9fff:fe00:0020", "0000:0000:0000:0000:0000:ffff:c000:0207"
    return ("DEV\tPORT\tINDEX\tGID\t\t\t\t\tIPv4  \t\tVER\tDEV\n"
            "---\t----\t-----\t---\t\t\t\t\t------------  \t---\t---\n"
            f"{device}\t1\t0\t{local}\t\t\tv1\teth2\n{device}\t1\t1\t{local}\t\t\tv2\teth2\n"
            f"{device}\t1\t2\t{mapped}\t192.0.2.7  \tv1\teth2\n{device}\t1\t3\t{mapped}\t192.0.2.7  \tv2\teth2\n"
            "n_gids_found=4\n")


def perfquery(lid=12, **counters):
    values = {"PortSelect": 1, "CounterSelect": "0x0000", "SymbolErrorCounter": 0, "LinkErrorRecoveryCounter": 0,
              "LinkDownedCounter": 1, "PortRcvErrors": 0, "PortXmitDiscards": 2, "VL15Dropped": 0,
              "PortXmitData": 4294967295, "PortXmitWait": 4294967295, **counters}
    return (f"# Port counters: Lid {lid} port 1 (CapMask: 0x5A00)\n"
            + "".join(f"{name + ':':.<33}{value}\n" for name, value in values.items()))


def ethtool(queues=4, **counters):
    values = {"rx_packets": 81234, "rx_bytes": 9123456, **{f"rx{queue}_packets": 7 for queue in range(queues)},
              "rx_bytes_phy": 5 * 10**13, "rx_crc_errors_phy": 0, "rx_discards_phy": 12, "link_down_events_phy": 2,
              "rx_corrected_bits_phy": 91234567, "rx_prio3_pause": 123456, "rx_prio3_discards": 0, **counters}
    return "NIC statistics:\n" + "".join(f"     {name}: {value}\n" for name, value in values.items())


def lspci(width="x16"):
    def link(status):
        return ("\tCapabilities: [60] Express (v2) Endpoint, MSI 00\n"
                "\t\tLnkCap:\tPort #0, Speed 16GT/s, Width x16, ASPM not supported\n"
                f"\t\tLnkSta:\tSpeed 16GT/s, Width {status}\n")

    return ("3a:00.0 PCI bridge: Intel Corporation Device 347a (rev 04) (prog-if 00 [Normal decode])\n"
            f"\tBus: primary=3a, secondary=3b, subordinate=3b, sec-latency=0\n{link(width)}\n"
            "3b:00.0 Infiniband controller: Mellanox Technologies MT28908 Family [ConnectX-6]\n"
            f"\tControl: I/O- Mem+ BusMaster+\n{link(width)}\tKernel driver in use: mlx5_core\n\n"
            f"5e:00.0 Non-Volatile memory controller: Example Device 0001\n{link('x2 (downgraded)')}")


def mlxlink(state="Active", opcode=0, advice="No issue was observed", ber="15E-255"):
    sections = {"Operational Info": {"State": f"\x1b[32m{state}\x1b[0m", "Physical state": "LinkUp", "Speed": "IB-HDR"},
                "Troubleshooting Info": {"Status Opcode": opcode, "Group Opcode": "N/A", "Recommendation": advice},
                "Physical Counters and BER Info": {"Effective Physical BER": ber, "Raw Physical BER": "2E-8"}}
    return "".join(f"\n{title}\n{'-' * len(title)}\n" + "".join(f"{key:<32}: {value}\n" for key, value in rows.items())
                   for title, rows in sections.items())


def devlink_health(state="healthy", errors=0):
    return ("pci/0000:3b:00.0:\n  reporter fw\n    state healthy error 0 recover 0 auto_dump true\n"
            f"  reporter fw_fatal\n    state {state} error {errors} recover 0 grace_period 60000 auto_recover true\n"
            "auxiliary/mlx5_core.eth.0/65535:\n  reporter tx\n    state healthy error 0 recover 0\n")


def iblinkinfo(leaves=2, hosts=4, rates=None, names=None):
    """Leaves under one spine. `rates` holds (width, speed, hint) or None for a port that is down, by leaf and port."""
    text = spine = ""
    for leaf in range(1, leaves + 1):
        text += f"Switch: {0x7cfe900300100000 + leaf:#018x} leaf{leaf}:\n"
        adapters = ""
        for port in range(1, hosts + 2):
            rate = (rates or {}).get((leaf, port), ("4X", "53.125", ""))
            if not rate:
                text += f"{leaf:12} {port:4}[  ] ==(                Down/ Polling)==>             [  ] \"\" ( )\n"
                continue
            link, hint = f"==({rate[0]:>3} {rate[1] + ' Gbps':>18} Active/  LinkUp)==>", f"({rate[2]} )"
            number = (leaf - 1) * hosts + port
            far = (99, leaf, "spine1") if port > hosts else (100 + number, 1, f"node{number:02} mlx5_0")
            name = (names or {}).get(far[2], far[2])
            text += f'{leaf:12} {port:4}[  ] {link}  {far[0]:6} {far[1]:4}[  ] "{name}" {hint}\n'
            back = f'{far[0]:6} {far[1]:4}[  ] {link}  {leaf:6} {port:4}[  ] "leaf{leaf}" {hint}\n'
            if port > hosts:
                spine += f"      {back}"
            else:
                adapters += f"CA: {name}:\n      {0xb8599f0300000000 + number:#018x} {back}"
        text += adapters
    return f"{text}Switch: 0x7cfe900300200000 spine1:\n{spine}"


def ibqueryerrors(leaf, port, **counters):
    guid, values = 0x7cfe900300100000 + leaf, "".join(f" [{name} == {value}]" for name, value in counters.items())
    return (f'Errors for {guid:#x} "leaf{leaf}"\n   GUID {guid:#x} port ALL:{values}\n'
            f"   GUID {guid:#x} port {port}:{values}\n\n## Summary: 11 nodes checked, 1 bad nodes found\n"
            "##          20 ports checked, 1 ports have errors beyond threshold\n")


def labelled(host, text):
    return "".join(f"{host}: {line}\n" for line in text.splitlines())
