"""What the manual and the examples show, as lines of text. Run this file to add what is new to the records in `api`."""

import importlib
import inspect
import re
import subprocess
import sys
from pathlib import Path

from declarations import declarations

ROOT = Path(__file__).parents[2]
RECORDS = Path(__file__).with_name("api")
FOR_CONTRIBUTORS = {"architecture.md", "extending.md"}
MODULES = ["", ".linalg", ".sparse", ".layout", ".jax", ".dist", ".mpi", ".mpi.tokens"]
CPP_FLAGS = [
    *(f"-I{ROOT / folder}" for folder in ("include", "tests")),
    f'-DTILEWORK_EMULATED_KERNELS="{ROOT}/tests/emulator/atoms.hpp"',
    f'-DTILEWORK_EMULATED_MATRIX_INSTRUCTIONS="{ROOT}/tests/emulator/matrix_instructions.hpp"',
    *["-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX", "-std=c++20", "-fsyntax-only", "-x", "c++", "-"],
]
COMMANDS = ["solve", "eig", "svd", "run", "enable", "disable", "layout", "profile gemm", "info"]


def shown_words(root=ROOT):
    """The names and flags in the manual's code, and in the examples."""
    pages = [root / "README.md", *(page for page in root.glob("docs/*.md") if page.name not in FOR_CONTRIBUTORS)]
    code = [span for page in pages for span in re.findall(r"```.*?```|`[^`]+`", page.read_text(), re.DOTALL)]
    code += [path.read_text() for path in root.glob("examples/*") if path.suffix in (".cpp", ".cu", ".py")]
    return set(re.findall(r"(?<![\w-])--?[a-z][\w-]*|\w+", " ".join(code)))


def is_shown(kind, line, words):
    """The C interfaces are kept whole. Of the rest, what has its own name in the manual."""
    name = line.split()[-1] if kind == "command" else re.split(r"::|\.", re.match(r"[\w:.]+", line)[0].rstrip(":"))[-1]
    return kind == "symbols" or name in words


def headers(_build, root=ROOT):
    for path in root.glob("include/**/*.hpp"):
        if path.parent.name not in ("detail", "stages", "cuda", "hip", "sycl"):
            yield from (f"{'::'.join(name)}: {text}" for name, text in declarations(path.read_text()))


def symbols(build):
    for library in (build / f"lib/libtilework_{name}.so" for name in ("lapack", "magma", "yaksa")):
        names = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True).split()[2::3]
        yield from (f"{library.stem} {name}" for name in names if not name.startswith("tilework_"))


def signature(function):
    try:
        found = inspect.signature(function)
    except (TypeError, ValueError):
        return ""
    parameters = [each.replace(annotation=each.empty) for each in found.parameters.values()]
    if any(each.name.startswith("_") for each in parameters):  # Not for users to call.
        return ""
    return re.sub(r"<[^<>]*>", "...", str(found.replace(parameters=parameters, return_annotation=found.empty)))


def python_names(_build):
    for module in (importlib.import_module("tilework" + suffix) for suffix in MODULES):
        for name in module.__all__:
            thing = getattr(module, name)
            is_ours = str(getattr(thing, "__module__", "")).startswith("tilework")
            yield f"{module.__name__}.{name}{signature(thing) if is_ours else ''}"
            owners = thing.__mro__ if inspect.isclass(thing) else ()
            for member in {x for owner in owners if owner.__module__.startswith("tilework") for x in vars(owner)}:
                if not member.startswith("_"):
                    yield f"{module.__name__}.{name}.{member}{signature(getattr(thing, member))}"


def flags(build):
    for command in COMMANDS:
        text = subprocess.check_output([build / "bin/tilework", *command.split(), "--help"], text=True)
        for spellings in re.findall(r"^ +(-[\w,{}-]+)", text, re.MULTILINE):
            yield from (f"{command} {flag}" for flag in re.findall(r"-[\w-]+", spellings))


SURFACES = {"headers": headers, "symbols": symbols, "python": python_names, "command": flags}


def require_compiles(source):
    """Checks the syntax and types of C++, with MPI and with the emulator's kernels."""
    result = subprocess.run(["mpicxx", *CPP_FLAGS], input=source, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[:6000]


def serves(new, old):
    """Whether every call of the old signature means the same to the new."""

    def parameters(line):
        scope = {}
        exec(f"def function({line.partition('(')[2]}: pass", scope)
        return list(inspect.signature(scope["function"]).parameters.values())

    if "::" in old.partition(" ")[0]:  # C++: it may gain parameters that have defaults.
        start, _, end = old.rpartition(")")
        return (
            bool(start) and re.fullmatch(rf"{re.escape(start)}((, )?[^=]+ = [^=]+)+\){re.escape(end)}", new) is not None
        )
    if new.partition("(")[0] != old.partition("(")[0] or "(" not in old or "(" not in new:
        return new.partition("(")[0] == old
    after = parameters(new)
    either = {each.name: each for each in after if each.kind == each.POSITIONAL_OR_KEYWORD}
    before = parameters(old)
    positions = sum(each.kind < each.KEYWORD_ONLY for each in before)
    before = [each.replace(kind=each.POSITIONAL_OR_KEYWORD) if each.name in either else each for each in before]
    positional = before[:positions]
    added = [each for each in after if each not in before]
    is_optional = all(each.default is not each.empty or each.kind == each.VAR_KEYWORD for each in added)
    return after[: len(positional)] == positional and all(each in after for each in before) and is_optional


def recorded(kind):
    return set((RECORDS / f"{kind}.txt").read_text().splitlines())


def missing(record, current):
    return sorted(old for old in record - current if not any(serves(new, old) for new in current - record))


if __name__ == "__main__":
    sys.path.insert(0, str(ROOT / "build/release/python"))
    for kind, find in SURFACES.items():
        current, words = set(find(ROOT / "build/release")), shown_words()
        kept = (recorded(kind) & current).union(missing(recorded(kind), current))
        lines = kept.union(line for line in current if is_shown(kind, line, words))
        (RECORDS / f"{kind}.txt").write_text("".join(f"{line}\n" for line in sorted(lines)))
