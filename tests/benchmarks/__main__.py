"""Run each benchmark named, or all of them, one at a time and each in a process of its own."""

import subprocess
import sys
from pathlib import Path

FILES = sorted(Path(__file__).parent.glob("[!_]*.py"))
KNOWN = [path.stem for path in FILES if "\ndef main(" in path.read_text(encoding="utf-8")]

if unknown := set(sys.argv[1:]) - set(KNOWN):
    sys.exit(
        f"No benchmark is called {', '.join(sorted(unknown))}. Choose from: {', '.join(KNOWN)}."
    )
for name in sys.argv[1:] or KNOWN:
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"], check=True)
