"""Runs clang-tidy on every C++ file of the builds that are configured.

A CPU kernel file is compiled once for each instruction set. Only the last, and widest, is checked. The GPU's files are
checked as the emulator compiles them, and the vendors' driver only where a build of it is configured.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

BUILD = Path("build").resolve()
FOLDER = BUILD / "lint"
LIBRARY_HEADER = BUILD / "release/src/CMakeFiles/tilework.dir/cmake_pch.hxx"
# These replace the flags that differ between targets, so that any file can use any precompiled header.
COMMON_FLAGS = ["-std=c++20", "-O1", "-fno-caret-diagnostics"]
TARGET_FLAG = re.compile(r"-(std|O|f|g|-param|march|Winvalid-pch|DGTEST_HAS_PTHREAD)")
OWN_CHECKS = ["--experimental-custom-checks", "--config-file=tools/tidy-statements.yaml"]
QUIET_FLAGS = ["-Wno-undefined-var-template", "-Wno-deprecated-declarations"]


@cache
def output_of(*command: str) -> str:
    return subprocess.check_output(command, text=True).strip()


def tidy_version() -> int:
    return int(re.findall(r"version (\d+)", output_of("tools/llvm", "clang-tidy", "--version"))[0])


@cache
def precompiled(header: str) -> Path:
    """Parsing the standard library is a third of the work. Only a Clang of clang-tidy's own version can do it ahead."""
    source = FOLDER / f"header{precompiled.cache_info().currsize}.hpp"
    source.write_text(header.replace("#pragma GCC system_header", ""))
    result = source.with_suffix(".pch")
    command = ["tools/llvm", "clang++", *COMMON_FLAGS, "-fpch-instantiate-templates", str(source), "-o", str(result)]
    subprocess.run(command, env=os.environ | {"LLVM_VERSION": str(tidy_version())}, check=True)
    return result


def flags_for_clang(command: str) -> list[str]:
    included = re.search(r"-include (\S*cmake_pch.hxx)", command)
    header = precompiled((Path(included[1]) if included else LIBRARY_HEADER).read_text())
    words = shlex.split(command.replace(included[0], "") if included else command)
    words = [word for word in words if not TARGET_FLAG.match(word)]
    sanitizers_headers = output_of(words[0], "-print-file-name=include")
    return [*words, *COMMON_FLAGS, *QUIET_FLAGS, "-include-pch", str(header), f"-idirafter{sanitizers_headers}"]


def passes(file: str) -> bool:
    own_checks = OWN_CHECKS if tidy_version() >= 22 else []
    return (
        subprocess.run(["tools/llvm", "clang-tidy", "--quiet", *own_checks, "-p", FOLDER, file], check=False).returncode
        == 0
    )


def main() -> int:
    FOLDER.mkdir(exist_ok=True)
    os.environ["GLIBC_TUNABLES"] = "glibc.malloc.hugetlb=1"  # Huge pages speed up the walks of large syntax trees.
    databases = [BUILD / name / "compile_commands.json" for name in ("cuda", "emulated", "release")]
    entries = {
        entry["file"]: entry
        for database in databases
        if database.exists()
        for entry in json.loads(database.read_text())
        if entry["file"].endswith(".cpp") and not Path(entry["file"]).is_relative_to(BUILD)
    }
    for entry in entries.values():
        entry["arguments"] = flags_for_clang(entry.pop("command"))
    (FOLDER / "compile_commands.json").write_text(json.dumps(list(entries.values())))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(passes, entries)).count(False) > 0


if __name__ == "__main__":
    sys.exit(main())
