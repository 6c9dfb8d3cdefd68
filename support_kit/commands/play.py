"""`support-kit play`: serve the chat and the threshold lab as a web page, through Voilà."""

import argparse
import json
import os
import shutil
import socket
import sys
import tempfile
from pathlib import Path

from support_kit import BadInput, SupportStack
from support_kit.simulator import stages_of
from support_kit.terminal import warn

PAGE = Path(__file__).resolve().parent.parent / "widgets" / "play.ipynb"
KERNEL = "support-kit"
LOOPBACK = ("127.0.0.1", "localhost", "::1")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8866, help="default: 8866")
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, which only this machine can reach")
    parser.add_argument("--no-browser", action="store_true", help="print the address and do not open it")


def run(args: argparse.Namespace) -> None:
    _check_address(args.host, args.port)
    # Training happens here, where its progress shows, and not behind a blank page.
    stages_of("Could you give me the order number?")
    SupportStack().agent()

    from voila.app import Voila  # type: ignore[import-untyped, unused-ignore]

    with tempfile.TemporaryDirectory(prefix="support-kit-") as name:
        folder = Path(name)
        os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, [name, os.environ.get("JUPYTER_PATH")]))
        _write_kernel(folder)
        options = [f"--Voila.ip={args.host}", f"--port={args.port}", "--Voila.port_retries=0"]
        options += ["--no-browser"] if args.no_browser else []
        if args.host not in LOOPBACK:
            warn(f"Other machines can reach {args.host}, so the address has a token. Share it with care.")
            options.append("--Voila.auto_token=True")
        Voila.launch_instance([str(_write_page(folder)), *options])


def _check_address(host: str, port: int) -> None:
    if not 1 <= port <= 65535:
        raise BadInput(f"--port takes a number from 1 to 65535, not {port}.")
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, TypeError) as error:
        raise BadInput(f"Cannot serve on {host}, port {port}: {error}. Try another --port or --host.") from None


def _write_kernel(folder: Path) -> None:
    """A kernel called python3 may belong to any Python on the machine, so the page gets one of its own."""
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec = folder / "kernels" / KERNEL / "kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text(json.dumps({"argv": command, "display_name": KERNEL, "language": "python"}), encoding="utf-8")


def _write_page(folder: Path) -> Path:
    """Voilà serves files that lie beside its notebook, so the notebook goes where there are none."""
    page = folder / "page" / PAGE.name
    page.parent.mkdir()
    os.environ["SUPPORT_KIT_PLAY_FOLDER"] = str(Path.cwd())  # where the lab's Save button should write
    return Path(shutil.copyfile(PAGE, page))
