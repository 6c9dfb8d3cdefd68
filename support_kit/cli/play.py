"""`support-kit play`: serve the simulator, the agent's chat and the threshold lab as a web page, through Voilà."""

import json
import os
import shutil
import socket
import sys
import tempfile
from pathlib import Path
from typing import Annotated

from cyclopts.validators import Number

from support_kit import BadInput, SupportStack
from support_kit.cli.options import POSITIVE, NoBrowser, flag
from support_kit.terminal import warn

PAGE = Path(__file__).resolve().parent.parent / "widgets" / "play.ipynb"
KERNEL = TEMPLATE = "support-kit"
LOOPBACK = ("127.0.0.1", "localhost", "::1")


def play(
    *,
    port: Annotated[int, flag("N", "default: 8866", validator=Number(gte=1, lte=65535))] = 8866,
    host: Annotated[str, flag("HOST", "default: 127.0.0.1, which only this machine can reach")] = "127.0.0.1",
    max_visitors: Annotated[int, flag("N", "at one time; default: 12", validator=POSITIVE)] = 12,
    idle_minutes: Annotated[
        float, flag("M", "end an idle visit; default: 30", validator=Number(gte=0.1, lte=1e4))
    ] = 30,
    no_browser: NoBrowser = False,
) -> None:
    """Serve the simulator, the chat and the lab as a web page."""
    from traitlets.config import Config
    from voila.app import Voila  # type: ignore[import-untyped, unused-ignore]

    from support_kit.cli.visits import Visits, set_xsrf_cookie
    from support_kit.simulator import stages_of

    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, TypeError) as error:
        raise BadInput(f"Cannot serve on {host}, port {port}: {error}. Try another --port or --host.") from None
    # Training happens here, where its progress shows, and not behind a blank page.
    stages_of("Could you give me the order number?")
    SupportStack().agent()

    shared, config = host not in LOOPBACK, Config()
    config.Voila.update(ip=host, port=port, port_retries=0, open_browser=not no_browser)
    # On loopback there is no token, so a site that points its own name at this machine must be turned away.
    config.Voila.update(auto_token=shared, tornado_settings={"allow_remote_access": shared})
    config.VoilaConfiguration.update(template=TEMPLATE, allow_template_override="NO")
    config.VoilaConfiguration.update(multi_kernel_manager_class=Visits, prelaunch_hook=set_xsrf_cookie)
    config.Visits.update(most=max_visitors, cull_idle_timeout=round(60 * idle_minutes))
    config.Visits.update(cull_connected=True, cull_interval=5)
    if shared:
        warn(f"Other machines can reach {host}, so the address has a token. Share it with care.")
    with tempfile.TemporaryDirectory(prefix="support-kit-") as name:
        os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, [name, os.environ.get("JUPYTER_PATH")]))
        _write_kernel(Path(name))
        shutil.copytree(PAGE.with_name("page_template"), Path(name, "voila", "templates", TEMPLATE))
        Voila.launch_instance([str(_write_page(Path(name)))], config=config)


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
