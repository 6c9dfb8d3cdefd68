"""`support-kit play`: serve the simulator, the agent's chat and the threshold lab as a web page, through Voilà."""

import argparse
import json
import os
import shutil
import socket
import sys
import tempfile
from pathlib import Path

from traitlets.config import Config

from support_kit import BadInput, SupportStack
from support_kit.simulator import stages_of
from support_kit.terminal import warn

PAGE = Path(__file__).resolve().parent.parent / "widgets" / "play.ipynb"
KERNEL = TEMPLATE = "support-kit"
LOOPBACK = ("127.0.0.1", "localhost", "::1")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8866, help="default: 8866")
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, which only this machine can reach")
    parser.add_argument("--no-browser", action="store_true", help="print the address and do not open it")
    parser.add_argument("--max-visitors", type=int, default=12, metavar="N", help="at one time; default: 12")
    parser.add_argument("--idle-minutes", type=float, default=30, metavar="M", help="end an idle visit; default: 30")


def run(args: argparse.Namespace) -> None:
    if args.max_visitors < 1:
        raise BadInput(f"--max-visitors takes a number from 1 up, not {args.max_visitors}.")
    if not 0.1 <= args.idle_minutes <= 10_000:
        raise BadInput(f"--idle-minutes takes a number from 0.1 to 10,000, not {args.idle_minutes:g}.")
    _check_address(args.host, args.port)
    # Training happens here, where its progress shows, and not behind a blank page.
    stages_of("Could you give me the order number?")
    SupportStack().agent()

    from voila.app import Voila  # type: ignore[import-untyped, unused-ignore]

    with tempfile.TemporaryDirectory(prefix="support-kit-") as name:
        folder = Path(name)
        os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, [name, os.environ.get("JUPYTER_PATH")]))
        _write_kernel(folder)
        shutil.copytree(PAGE.with_name("page_template"), folder / "voila" / "templates" / TEMPLATE)
        if args.host not in LOOPBACK:
            warn(f"Other machines can reach {args.host}, so the address has a token. Share it with care.")
        Voila.launch_instance([str(_write_page(folder))], config=_settings(args))


def _settings(args: argparse.Namespace) -> Config:
    from support_kit.commands.visits import Visits, set_xsrf_cookie

    shared, config = args.host not in LOOPBACK, Config()
    config.Voila.update(ip=args.host, port=args.port, port_retries=0, open_browser=not args.no_browser)
    # On loopback there is no token, so a site that points its own name at this machine must be turned away.
    config.Voila.update(auto_token=shared, tornado_settings={"allow_remote_access": shared})
    config.VoilaConfiguration.update(template=TEMPLATE, allow_template_override="NO")
    config.VoilaConfiguration.update(multi_kernel_manager_class=Visits, prelaunch_hook=set_xsrf_cookie)
    config.Visits.update(most=args.max_visitors, cull_idle_timeout=round(60 * args.idle_minutes))
    config.Visits.update(cull_connected=True, cull_interval=5)
    return config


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
