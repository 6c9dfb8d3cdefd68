"""Getting the encoder, from a mock hub on loopback; and doing without it."""

import hashlib
import os
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support_kit import BadInput, SupportStack
from support_kit.models.encoder import FILES, REVISION, load_encoder

LOAD = """
from support_kit import BadInput
from support_kit.models.encoder import load_encoder
try:
    print("width", load_encoder().width)
except BadInput as error:
    print(error)
"""


@contextmanager
def hub(fault="", certificate=None):
    """Serves the real files, unless it has a fault."""
    files, released = dict(zip(FILES, load_encoder().files, strict=True)), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            if fault == "silent":
                return released.wait(60)
            if fault == "blocked":
                return self.send_error(403)
            name = self.path.partition(f"{REVISION}/")[2]
            if name not in files:
                return self.send_error(404)
            body = b"<html>Sign in to the Wi-Fi</html>" if fault == "damaged" else files[name].read_bytes()
            self.send_response(200)
            self.send_header("X-Repo-Commit", REVISION)
            self.send_header("ETag", hashlib.sha256(name.encode()).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            if self.command == "GET":
                released.wait(60) if fault == "stalls" else self.wfile.write(body)

        do_GET = do_HEAD

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"{'https' if certificate else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            released.set()
            server.shutdown()


def load_from(address, home):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "SUPPORT_KIT_ENC"))}
    kept = {name: value for name, value in kept.items() if not name.lower().endswith("_proxy")}
    settings = {"HF_ENDPOINT": address, "HF_HOME": str(home), "HF_HUB_DOWNLOAD_TIMEOUT": "1"}
    command = [sys.executable, "-c", LOAD]
    return subprocess.run(command, capture_output=True, text=True, env=kept | settings, timeout=55, check=True).stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "cause"),
    [("blocked", "403"), ("silent", "Timeout"), ("stalls", "Timeout"), ("damaged", "arrived damaged")],
)
def test_a_failed_download_ends_and_names_its_cause(fault, cause, tmp_path):
    with hub(fault) as address:
        said = load_from(address, tmp_path)
    assert cause in said and "SUPPORT_KIT_ENCODER" in said


@pytest.mark.slow
def test_a_certificate_that_nobody_trusts_is_named(tmp_path):
    pem = tmp_path / "proxy.pem"
    make = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout {pem} -out {pem}"
    subprocess.run(make.split(), check=True, capture_output=True)
    with hub(certificate=pem) as address:
        assert "SSL_CERT_FILE" in load_from(address, tmp_path)


@pytest.mark.slow
def test_a_damaged_file_is_fetched_again_and_a_whole_one_needs_no_server(tmp_path):
    with hub() as address:
        assert load_from(address, tmp_path) == "width 384\n"
        [model] = tmp_path.rglob("model.onnx")
        whole = model.read_bytes()
        model.write_bytes(whole[:50_000_000] + bytes(1000) + whole[50_001_000:])  # it would still load
        assert load_from(address, tmp_path) == "width 384\n" and model.read_bytes() == whole
    with hub("blocked") as address:
        assert load_from(address, tmp_path) == "width 384\n"


def test_a_missing_encoder_is_an_error_that_says_what_to_do(tmp_path):
    with pytest.raises(BadInput, match=r"has no model\.onnx.*--encoder none"):
        SupportStack(encoder=tmp_path).agent()


def test_there_is_no_encoder_only_when_told(monkeypatch):
    assert SupportStack().encoder and not SupportStack(encoder=False).encoder and not load_encoder("none")
    monkeypatch.setenv("SUPPORT_KIT_ENCODER", "none")
    assert SupportStack().encoder is None
