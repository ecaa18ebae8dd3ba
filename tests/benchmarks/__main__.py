"""Run every benchmark: python -m tests.benchmarks --data FOLDER"""

import subprocess
import sys
from pathlib import Path

names = [
    path.stem
    for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))
    if '__name__ == "__main__"' in path.read_text(encoding="utf-8")
]
failed = [
    name for name in names if subprocess.run([sys.executable, "-m", f"{__package__}.{name}", *sys.argv[1:]]).returncode
]
sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)
