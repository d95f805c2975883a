"""Score each named story with weights that were all fitted without it, in a scratch copy of the checkout.

python benchmarks/leave_out.py family freelancer homelab runner --locomo FILE
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from common import print_means


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--locomo", type=Path, required=True)
    options, figures = parser.parse_args(), defaultdict(list)
    for name in options.names:
        with tempfile.TemporaryDirectory() as copy:
            for part in ("weaver", "agent", "memory", "templates", "benchmarks"):
                shutil.copytree(Path(__file__).parent.parent / part, Path(copy, part))
            fit = ["--without", name, "--locomo", str(options.locomo.resolve())]
            steps = [["fit.py", what, *fit] for what in ("distil", "rank", "unasked")]
            for step in [*steps, ["stories.py", f"data/stories/{name}.json"]]:
                env = os.environ | {"PYTHONPATH": copy}
                printed = subprocess.check_output(
                    [sys.executable, *step], cwd=Path(copy, "benchmarks"), env=env, text=True
                )
        for figure, mean, marks in re.findall(r"(?m)^(\w+) +([\d.]+) +\(of (\d+)\)", printed):
            figures[figure] += [float(mean)] * int(marks)
    print_means(figures)


if __name__ == "__main__":
    main()
