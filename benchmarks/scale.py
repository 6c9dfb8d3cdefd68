"""Time and peak memory of whole commands, on Linux or macOS: python benchmarks/scale.py [SIZE...]"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def measure(name: str, *words: object, **environment: str) -> None:
    began = time.perf_counter()
    command = [sys.executable, "-m", "support_kit", *map(str, words)]
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=os.environ | environment
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{name}: {time.perf_counter() - began:.1f} s, {megabytes:.0f} MB", flush=True)


# In a process of its own, or the commands would inherit its peak memory.
WRITE = """import sys; from support_kit.cli.bench import many_tickets
with open(sys.argv[1], "w", encoding="utf-8") as file:
    file.writelines(ticket.model_dump_json() + "\\n" for ticket in many_tickets(int(sys.argv[2])))"""

with tempfile.TemporaryDirectory() as folder:
    for name in ("first start", "later demo"):
        measure(name, "demo", SUPPORT_KIT_CACHE=folder)
    for size in sys.argv[1:] or ("10000", "100000"):
        tickets = Path(folder) / "tickets.jsonl"
        subprocess.run([sys.executable, "-c", WRITE, tickets, size], check=True)
        measure(f"run, {size} tickets", "run", tickets, "--out", Path(folder) / "out.csv", SUPPORT_KIT_CACHE=folder)
