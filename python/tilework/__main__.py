"""The `tilework` command, which is a program inside the package."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that.
    arguments = sys.argv[1:]
    if arguments in (["enable"], ["disable"]):
        arguments += ["--python", sys.executable]
    if b"\0LC_CTYPE=" not in b"\0" + Path("/proc/self/environ").read_bytes():
        os.environ.pop("LC_CTYPE", None)  # Python sets it in the C locale, and `run` would pass that on.
    os.execv(Path(__file__).parent / "bin/tilework", ["tilework", *arguments])


if __name__ == "__main__":
    main()
