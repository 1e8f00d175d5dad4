"""The lab's real faults (tests/lab/guest/faults.sh), and how high diagnosis must rank the cause of each."""

# fault: the class of its cause, and the lowest place that it may take
PLANTED = {
    "link-down": ("link", 1),
    "bad-rkey": ("memory_registration", 1),
    "no-receive": ("resources", 1),
    "low-memlock": ("resources", 1),
    "silent-loss": ("fabric", 2),
    "target-stopped": ("peer", 2),
}


def assert_planted_cause_leads(rdmadiag, log):
    """`log` is named FAULT.PROGRAM.log. Its name must not help, so it goes in on standard input."""
    planted, lowest = PLANTED[log.name.split(".")[0]]
    incidents = rdmadiag.incidents(log.read_bytes())
    assert incidents, log.read_text()
    assert planted in [cause["class"] for cause in incidents[0]["causes"][:lowest]], log.read_text()
