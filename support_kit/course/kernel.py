"""Running cells in a kernel of their own, against one deadline."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty
from subprocess import DEVNULL

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

POLL_SECONDS = 0.2


class Stopped(Exception):
    """The kernel died, or its time ran out."""


@contextmanager
def kernel_in(folder: Path, seconds: float) -> Iterator[Callable[[str], str]]:
    """Yield `run(code)`, which returns the name of the error that the code raised, or ""."""
    # With no folders to search, the only kernel to be found is this Python's own.
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    environment = {**os.environ, "IPYTHONDIR": str(folder / ".ipython")}  # none of your history or start-up files
    manager.start_kernel(cwd=str(folder), env=environment, stdout=DEVNULL, stderr=DEVNULL)
    deadline = time.monotonic() + seconds
    client = manager.client()

    def run(code: str) -> str:
        request = client.execute(code, allow_stdin=False, stop_on_error=False)
        while time.monotonic() < deadline:
            with suppress(Empty):
                reply = client.get_shell_msg(timeout=POLL_SECONDS)
                if reply["parent_header"].get("msg_id") == request:
                    return str(reply["content"].get("ename", ""))
            if not manager.is_alive():
                raise Stopped("the kernel died")
        raise Stopped(f"not finished after {seconds:g} seconds")

    try:
        # Nobody listens to the output, so a loop that prints cannot fill this process's memory.
        client.start_channels(iopub=False, stdin=False, hb=False, control=False)
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
