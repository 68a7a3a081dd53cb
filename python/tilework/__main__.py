"""The `tilework` command, which is a program inside the package."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that.
    os.execv(Path(__file__).parent / "bin/tilework", ["tilework", *sys.argv[1:]])


if __name__ == "__main__":
    main()
