"""Run the Dockerfile's steps in a debootstrap root, for a machine with no container engine. Not part of CI.

As root, from a checkout: unshare --mount python3 docker/trial.py NEW_FOLDER
It takes some minutes and 2 GB. Delete the folder afterwards.
"""

import json
import os
import re
import secrets
import shlex
import shutil
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parent.parent
TOKEN = secrets.token_hex()


class Image:
    def __init__(self, root: Path) -> None:
        self.root, self.user, self.folder = root, 0, "/"
        self.env = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/root"}
        self.commands: dict[str, list[str]] = {}

    def start(self, command: list[str], **env: str) -> "subprocess.Popen[bytes]":
        inside = [str(shutil.which("chroot")), f"--userspec={self.user}:{self.user}", str(self.root)]
        return subprocess.Popen([*inside, "env", "-C", self.folder, *command], env=self.env | env)

    def follow(self, instruction: str, rest: str) -> None:
        match instruction:
            case "FROM":
                suite = rest.removeprefix("debian:").removesuffix("-slim")
                subprocess.run(["debootstrap", "--variant=minbase", suite, self.root], check=True)
                subprocess.run(["mount", "-t", "proc", "proc", self.root / "proc"], check=True)
                shutil.copy("/etc/hosts", self.root / "etc")  # an engine would supply these two
                shutil.copy("/etc/ssl/certs/ca-certificates.crt", self.root / "etc/host.crt")
            case "RUN":
                network = dict.fromkeys(("PIP_CERT", "SSL_CERT_FILE"), "/etc/host.crt")
                network |= {name: value for name, value in os.environ.items() if name.startswith("HF_HUB_")}
                if self.start(["sh", "-c", rest], **network).wait():
                    sys.exit(f"Failed: RUN {rest}")
            case "COPY":
                source, target = rest.split()
                kept = re.findall(r"^!(.+)", (SOURCE / ".dockerignore").read_text(), re.MULTILINE)
                pairs = [(name, f"{target}/{name}") for name in kept] if source == "." else [(source, target)]
                for name, place in pairs:
                    (self.root / place[1:]).parent.mkdir(parents=True, exist_ok=True)
                    subprocess.run(["cp", "-r", SOURCE / name, self.root / place[1:]], check=True)
            case "ENV":
                self.env |= dict(pair.split("=", 1) for pair in shlex.split(rest))
            case "USER":
                self.user = int(rest)
            case "WORKDIR":
                self.folder = rest
            case "ENTRYPOINT" | "CMD":
                self.commands[instruction] = json.loads(rest)
            case _ if instruction != "EXPOSE":
                sys.exit(f"This script does not know {instruction}.")


def fetch(port: int, path: str) -> tuple[int, str]:
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}{path}", timeout=300) as page:
            return page.status, page.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, ""
    except OSError:
        return 0, ""


def serves(image: Image, command: list[str], path: str, wanted: str) -> dict[str, Any]:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    server = image.start(
        image.commands["ENTRYPOINT"] + command, PORT=str(port), JUPYTER_TOKEN=TOKEN, HF_HUB_OFFLINE="1"
    )
    try:
        while server.poll() is None and not fetch(port, "/api")[0]:
            time.sleep(1)
        return {
            "is not root": Path(f"/proc/{server.pid}").stat().st_uid != 0,
            "serves with the token": wanted in fetch(port, f"{path}?token={TOKEN}")[1],
            "serves nothing without it": wanted not in fetch(port, path)[1],
        }
    finally:
        server.terminate()
        server.wait()


def main() -> None:
    image = Image(Path(sys.argv[1]).resolve())
    image.root.mkdir()
    for line in (SOURCE / "Dockerfile").read_text().replace("\\\n", "").splitlines():
        if line and not line.startswith("#"):
            image.follow(*line.split(" ", 1))
    doctor = image.start([*image.commands["ENTRYPOINT"], "doctor"], HF_HUB_OFFLINE="1").wait()
    results = {
        "play": serves(image, image.commands["CMD"], "/", "application/vnd.jupyter.widget-view+json"),
        "lab": serves(image, ["lab"], "/api/contents/notebooks", "00_start_here.ipynb"),
        "models": {"are built in": doctor == 0},
    }
    print(json.dumps(results, indent=1))
    sys.exit(not all(passed for checks in results.values() for passed in checks.values()))


if __name__ == "__main__":
    main()
