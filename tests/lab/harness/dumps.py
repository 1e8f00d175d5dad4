"""Real panics, dumped through kexec and makedumpfile or by QEMU. Each is made once and kept in the cache."""
import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import NamedTemporaryFile

from .cache import cached, fingerprint
from .lab import GUEST_FILES, Lab
from .machine import Guest, Run

SCENARIOS = GUEST_FILES / "panics.sh"
ADAPTER_MODULES = ("mlx5_ib", "mlx4_ib", "iw_cxgb4", "ib_iser", "ib_srp")
INVALID_INSTRUCTION = b"\x0f\x0b"  # x86's ud2


def cached_run(lab: Lab, kernel_name: str, scenario: str, recipe: object, make: Callable[[str], Run]) -> Run:
    """`make` boots the script that it is given. `recipe` is whatever else decides the result."""
    kernel = lab.kernel(kernel_name)
    script = f"{SCENARIOS.read_text()}\n{scenario}\n"

    def fill(directory: Path) -> None:
        run = make(script)
        if not (run.out / "vmcore").exists():
            raise RuntimeError(f"the guest left no dump:\n{run.console[-3000:]}")
        for path in run.out.iterdir():
            shutil.move(path, directory)

    name = f"dump-{kernel.release}-{scenario}-{fingerprint(script, recipe)}"
    return Run(kernel, cached(lab.cache / "lab" / name, fill))


def saving_script(kernel_name: str, scenario: str) -> str:
    level = 1 if kernel_name == "6.12" else 31  # makedumpfile 1.7.2 takes some of 6.12's slab pages for free ones
    commands = ["--dump-dmesg /proc/vmcore /tmp/dmesg", f"-l -d {level} /proc/vmcore /out/vmcore"]
    if scenario == "healthy" and kernel_name in ("6.1", "6.12"):
        commands.append(f"-E -d {level} /proc/vmcore /out/elf")
    if scenario == "healthy" and kernel_name == "6.12":
        commands.append("-l -d 31 /proc/vmcore /out/filtered")
    return "".join(f"makedumpfile --message-level 4 {command}\n" for command in commands) + "cp /tmp/dmesg /out\n"


def break_function(guest: Guest, memory: Path) -> None:
    guest.wait_for("function.status")
    address = guest.run["function"].stdout.split()[0]
    with open(memory, "r+b") as ram:
        ram.seek(int(guest.monitor(f"gva2gpa 0x{address}").split()[-1], 16))
        ram.write(INVALID_INSTRUCTION)
    (guest.run.out / "broken").touch()


def kdump_of(lab: Lab, kernel_name: str, scenario: str) -> Run:
    """
    Panic in a scenario of guest/panics.sh. run.out has `vmcore`, and makedumpfile's own reading of the log in `dmesg`.
    Healthy runs of 6.1 and 6.12 also have `elf`, and that of 6.12 `filtered`, which lacks pages that are needed.
    """
    saving = saving_script(kernel_name, scenario)

    def make(script: str, attempts: int = 10) -> Run:
        with NamedTemporaryFile(dir=lab.scratch) as memory:
            shared = ["-object", f"memory-backend-file,id=ram,size=896M,mem-path={memory.name},share=on",
                      "-machine", "memory-backend=ram"] if scenario == "oops" else []
            with lab.start(kernel_name, script, kdump=saving, memory=512, modules=ADAPTER_MODULES, qemu=shared,
                           timeout=1500) as guest:
                unprepared = guest.run.out / "no_crash_kernel"
                try:
                    if shared:
                        break_function(guest, Path(memory.name))
                except RuntimeError:
                    if not unprepared.exists():
                        raise
                run = guest.finish(check=False)
        # KASLR sometimes puts the kernel where it leaves no gap for the crash kernel.
        return make(script, attempts - 1) if unprepared.exists() and attempts > 1 else run

    return cached_run(lab, kernel_name, scenario, saving, make)


def qemu_dump_of(lab: Lab) -> Run:
    """
    Dump a running 6.1 guest that has five-level paging, as "virsh dump --memory-only" does. run.out has the ELF
    `vmcore`, the flattened `compressed`, and `anonymous`, made before the guest told QEMU of its VMCOREINFO.
    """
    stages = {"connected": ["-z anonymous"], "announced": ["vmcore", "-z compressed"]}

    def make(script: str) -> Run:
        with lab.start("6.1", script, qemu=["-device", "vmcoreinfo"], cpu="max",
                       emulate=True, memory=384) as guest:
            for stage, dumps in stages.items():
                guest.wait_for(stage)
                for *options, name in map(str.split, dumps):
                    reply = guest.monitor(" ".join(["dump-guest-memory", *options, str(guest.run.out / name)]))
                    if reply.startswith("Error"):
                        raise guest.failure(reply)
                (guest.run.out / f"{stage}-dumped").touch()
            return guest.finish()

    return cached_run(lab, "6.1", "dumped_from_outside", stages, make)
