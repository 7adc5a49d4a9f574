"""Runs every speed benchmark, each in a process of its own. The one argument, if any, is the corpora folder."""

import subprocess
import sys

for module in ("analysis", "real_talk", "growth", "readers", "worker", "monitor", "archive", "fresh"):
    print(f"== {module}\n", flush=True)
    arguments = sys.argv[1:] if module in ("real_talk", "fresh") else []
    subprocess.run([sys.executable, "-m", f"benchmarks.{module}", *arguments], check=True)
