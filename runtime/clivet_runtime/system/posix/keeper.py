"""The keeper: a small process that starts one program and stays until all its descendants are gone.

On Linux it is a subreaper, so whatever is orphaned below it becomes its child. Its owner holds
the other end of a socket, which closes however the owner dies.

    owner to keeper    marshal((argv, cwd, env, grace, open files)); to stop, "GRACE PROGRAM_GRACE"
    keeper to owner    "started PID" or "failed ERRNO cwd|program", then "exited CODE"

One starts for every task, so it runs without `site` and imports little.
"""

import marshal
import os
import select
import signal
import sys
import time

assert sys.platform != "win32"


_PR_SET_CHILD_SUBREAPER = 36
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)

if sys.platform == "linux":
    import ctypes

    def adopt_orphans() -> None:
        if ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
            raise OSError("this kernel cannot make a process a subreaper")

    def members(mark: bytes, program: int | None = None) -> list[int]:
        children: dict[int, list[int]] = {}
        for name in filter(str.isdigit, os.listdir("/proc")):
            try:
                with open(f"/proc/{name}/stat", "rb", buffering=0) as file:
                    parent = int(file.read(512).rpartition(b")")[2].split()[1])
            except OSError, IndexError:
                continue
            children.setdefault(parent, []).append(int(name))
        found = children.pop(os.getpid(), [])
        for pid in found:
            found += children.pop(pid, [])
        return found

else:
    import psutil

    from clivet_runtime.system.posix import marked

    # Ending a parent would otherwise hide a child of it that shows no mark.
    _known: set[psutil.Process] = set()

    def adopt_orphans() -> None:
        """macOS has no subreaper: orphans are found by their mark."""

    def members(mark: bytes, program: int | None = None) -> list[int]:
        if program:
            _known.add(psutil.Process(program))
        found = marked.members(mark.decode("ascii"), _known)
        _known.update(found)
        return [process.pid for process in found]


def become(argv: list[bytes], cwd: bytes, env: dict[bytes, bytes]) -> str:
    """Replace this process with the program, or return the report of why not."""
    os.setsid()
    # Python ignores some signals, a shell's `&` ignores others, and both are inherited.
    for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)
    step = "cwd"
    try:
        os.chdir(cwd)
        step = "program"
        os.execve(argv[0], argv, env)
    except OSError as error:
        return f"failed {error.errno} {step}"


class Keeper:
    def __init__(self, control: int) -> None:
        self.control = control
        self.program = 0
        self.code: int | None = None
        self.signals, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        for number in (signal.SIGCHLD, *_STOP_SIGNALS):
            signal.signal(number, lambda *_: None)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        self.events = select.poll()
        self.events.register(self.signals, select.POLLIN)

    def report(self, line: str) -> None:
        try:
            os.write(self.control, f"{line}\n".encode("ascii"))
        except ConnectionError:
            return  # The owner is dead, which `watch` is about to see.

    def start(self, argv: list[bytes], cwd: bytes, env: dict[bytes, bytes]) -> bool:
        # Not posix_spawn, which cannot start a session in the Pythons of conda and uv.
        failures, complain = os.pipe()
        self.program = os.fork()
        if self.program == 0:
            try:
                os.write(complain, become(argv, cwd, env).encode("ascii"))
            finally:
                os._exit(127)
        os.close(complain)
        if failure := os.read(failures, 64):
            os.waitpid(self.program, 0)
            self.report(failure.decode("ascii"))
            return False
        self.report(f"started {self.program}")
        os.chdir("/")
        nowhere = os.open("/dev/null", os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)
        return True

    def reap(self) -> bool:
        """Collect the children that have ended, and say whether any is left."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self.program:
                    self.code = os.waitstatus_to_exitcode(ended[1])
        except ChildProcessError:
            return False
        return True

    def watch(self, grace: float) -> list[float]:
        """Wait for a reason to end the tree. Returns the grace for all, and for the program."""
        self.events.register(self.control, select.POLLIN)
        try:
            while self.reap() and self.code is None:
                if self.control in dict(self.events.poll()):
                    if asked := os.read(self.control, 256).split()[:2]:
                        return [float(seconds) for seconds in asked]
                    break
                if set(os.read(self.signals, 512)) & set(_STOP_SIGNALS):
                    break
        except ConnectionError:
            pass
        finally:
            self.events.unregister(self.control)
        return [grace, grace]

    def end(self, mark: bytes, grace: float, program_grace: float) -> None:
        started = time.monotonic()
        asked: set[int] = set()
        pause = 0.01
        while self.reap() or (sys.platform != "linux" and members(mark)):
            spent = time.monotonic() - started
            found = members(mark, self.program if self.code is None else None)
            goes_first = self.code is None and spent < program_grace < grace
            for pid in [self.program] if goes_first else found:
                late = spent >= (program_grace if pid == self.program else grace)
                if late or pid not in asked:
                    asked.add(pid)
                    try:
                        os.kill(pid, signal.SIGKILL if late else signal.SIGTERM)
                    except ProcessLookupError, PermissionError:
                        continue
            # Nothing signals a fork, or the end of a process that is not our own child.
            wait = min([pause, *(due - spent for due in (grace, program_grace) if due > spent)])
            if self.events.poll(wait * 1000):
                os.read(self.signals, 512)
            else:
                pause = min(pause * 2, 0.5)


def main(control: int) -> None:
    os.set_inheritable(control, False)
    adopt_orphans()
    keeper = Keeper(control)
    with open(control, "rb", closefd=False) as orders:
        argv, cwd, env, grace, open_files = marshal.load(orders)
    if open_files:  # The owner raised its own limit, which a program that uses select cannot bear.
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (open_files, hard))
    if keeper.start(argv, cwd, env):
        keeper.end(env[b"DISPATCH_TREE"], *keeper.watch(grace))
        keeper.report(f"exited {keeper.code}")
    os._exit(0)
