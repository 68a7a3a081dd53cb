"""Times a script from the start of its process to the end, and prints runs per minute."""

import math
import subprocess
import sys
import time

script, *launcher = sys.argv[1:]
expected = float(subprocess.check_output([sys.executable, script])) if launcher else None
start = time.perf_counter()
printed = float(subprocess.check_output([*launcher, sys.executable, script]))
seconds = time.perf_counter() - start
if expected is not None and not math.isclose(printed, expected, rel_tol=1e-5):
    sys.exit(f"{script} prints {printed} on Tilework, and {expected} without")
print(60 / seconds)
