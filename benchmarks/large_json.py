"""Time and peak memory to refuse `[{},{},...]`, on Linux or macOS: python benchmarks/large_json.py"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

with tempfile.TemporaryDirectory() as folder:
    for megabytes in (6, 60, 199, 600):
        with (path := Path(folder, "tickets.json")).open("w") as file:
            file.writelines(["[", *["{}," * 333_333] * megabytes, "{}]"])
        began = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-m", "support_kit", "run", path], stderr=subprocess.PIPE)
        _, status, usage = os.wait4(process.pid, 0)
        assert os.waitstatus_to_exitcode(status) == 2
        peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        cause = process.communicate()[1].decode().partition(".json: ")[2].strip()
        print(f"{megabytes} MB: {time.perf_counter() - began:.1f} s, {peak:.0f} MB. {cause}", flush=True)
