"""Running the program under limits that the kernel enforces. Only for tests marked full: ASan needs far more."""
import resource

MEBIBYTE = 1 << 20


def capped(mebibytes, cpu_seconds):
    """Options for Program.run(). Past the cap an allocation fails, or SIGXCPU ends the program."""
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (mebibytes * MEBIBYTE,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds,) * 2)
    return {"preexec_fn": cap}
