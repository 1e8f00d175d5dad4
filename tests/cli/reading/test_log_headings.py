"""One file with the kernel logs of several hosts: each line keeps its host, or a message says that it may not."""
import json

import pytest
from logs import PORT_DOWN, PORT_UP, RECONNECTING

# The second host's clock is the earlier, which must not pass for a log with its newest line first.
LOGS = {"node01": [f"[Sun Oct  6 09:25:00 2024] {PORT_DOWN}"], "node02": [f"[Sun Oct  6 08:10:00 2024] {PORT_UP}"]}
CHATTER = ["[Sun Oct  6 08:00:00 2024] usb 1-1: new high-speed USB device number 2 using xhci_hcd"] * 3000


def under(heading, indent=""):
    return lambda host, lines: [heading.format(host), *(indent + line for line in lines)]


NAMED = {
    "clush -b": under("---------------\n{}\n---------------"),
    "ansible": under("{} | CHANGED | rc=0 >>"),
    "playbook": lambda host, lines: [f"ok: [{host}] => " + json.dumps({"out.stdout_lines": lines}, indent=4)],
    "pssh": under("[1] 16:00:00 [SUCCESS] root@{}"),
    "parallel --tag": lambda host, lines: [f"{host}\t{line}" for line in lines],
}
PROMPTS = {"red hat": under("[root@{} ~]# dmesg -T"), "debian": under("admin@{}:/var/log$ sudo dmesg -T | tail")}
TITLED = {
    "tail": under("==> {}.txt <=="),
    "salt": under("{}:", "    "),
    "a loop": under("--- {} ---"),
    "grep -H": lambda host, lines: [f"logs/{host}.dmesg:{line}" for line in lines],
}


def read(rdmadiag, form, logs=LOGS, chatter=()):
    text = "".join(f"{line}\n" for host, lines in logs.items() for line in form(host, [*chatter, *lines]))
    done = rdmadiag.run("log", "--events", "--json", stdin=text)
    return [(event.get("host"), event.get("state")) for event in map(json.loads, done.stdout.splitlines())], done.stderr


@pytest.mark.parametrize("chatter", [[], CHATTER], ids=["short", "long"])
@pytest.mark.parametrize("form", NAMED)
def test_a_tool_names_each_host(rdmadiag, form, chatter):
    assert read(rdmadiag, NAMED[form], chatter=chatter) == ([("node01", "down"), ("node02", "up")], "")


@pytest.mark.parametrize("form", PROMPTS)
def test_prompts_name_hosts_where_there_are_several(rdmadiag, form):
    assert read(rdmadiag, PROMPTS[form]) == ([("node01", "down"), ("node02", "up")], "")
    assert read(rdmadiag, PROMPTS[form], {"node01": LOGS["node01"]}) == ([(None, "down")], "")
    assert "several titles" in read(rdmadiag, PROMPTS[form], chatter=CHATTER)[1]


def test_what_ssh_printed_is_not_the_prompts_hosts(rdmadiag):
    def form(host, lines):
        return [f"[root@{host} ~]# {'ssh other ' * (host == 'node02')}dmesg -T", *lines]

    assert read(rdmadiag, form)[0] == [("node01", "down"), (None, "up")]


@pytest.mark.parametrize("chatter", [[], CHATTER], ids=["short", "long"])
@pytest.mark.parametrize("form", TITLED)
def test_a_title_that_may_be_a_host_is_named_as_doubt(rdmadiag, form, chatter):
    events, warnings = read(rdmadiag, TITLED[form], chatter=chatter)
    assert len(events) == 2 and warnings.count("several titles") == 1


@pytest.mark.parametrize("form", TITLED)
def test_one_title_gives_no_doubt(rdmadiag, form):
    lines = [*LOGS["node01"], f"[Sun Oct  6 09:25:09 2024] {RECONNECTING}"]
    assert read(rdmadiag, TITLED[form], {"node01": lines}) == ([(None, "down"), (None, None)], "")


def test_a_heading_is_not_joined_to_a_line_as_if_a_mailer_had_wrapped_it(rdmadiag):
    lines = ["-" * 74, "Failed to create a completion queue (CQ):", "", "Hostname: node01", "-" * 74]
    events = rdmadiag.events("\n".join(NAMED["ansible"]("node01", lines)))
    assert [event["rule"] for event in events] == [event["rule"] for event in rdmadiag.events("\n".join(lines))] != []


def test_a_log_that_runs_backwards_under_a_heading_is_named(rdmadiag):
    lines = [f"[Sun Oct  6 09:25:0{second} 2024] {PORT_DOWN}" for second in (3, 2, 1)]
    events, warnings = read(rdmadiag, NAMED["ansible"], {"node01": lines})
    assert {host for host, _ in events} == {"node01"} and "newest line first" in warnings
