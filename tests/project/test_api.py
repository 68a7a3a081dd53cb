"""Nothing that the manual has shown disappears or changes, and nothing that it shows goes unrecorded."""

import subprocess
import sys
from pathlib import Path

import pytest
import surface
from declarations import declarations


@pytest.mark.parametrize("kind", surface.SURFACES)
def test_the_public_surface_is_as_recorded(build, launcher_settings, kind):
    program = f"import surface, pathlib; print(*surface.SURFACES[{kind!r}](pathlib.Path({str(build)!r})), sep='\\n')"
    environment = launcher_settings | {"PYTHONPATH": f"{Path(__file__).parent}:{build / 'python'}", "PATH": "/usr/bin"}
    current = set(subprocess.check_output([sys.executable, "-c", program], env=environment, text=True).splitlines())
    assert surface.missing(surface.recorded(kind), current) == []
    words = surface.shown_words()
    unrecorded = [line for line in current - surface.recorded(kind) if surface.is_shown(kind, line, words)]
    assert sorted(unrecorded) == [], "run: build/venv/bin/python tests/project/surface.py"


@pytest.mark.parametrize(
    ("new", "is_compatible"),
    [
        ("f(a, b=1, d=2, *, e=3, c=None)", True),
        ("f(a, b=1, *, c=None, **more)", True),
        ("g(a, b=1, *, c=None)", False),
        ("f(x, b=1, *, c=None)", False),
        ("f(a, b=2, *, c=None)", False),
        ("f(a, d=2, b=1, *, c=None)", False),
        ("f(a, b=1)", False),
        ("f(a, b=1, *, c=None, d)", False),
        ("f", False),
    ],
)
def test_a_signature_may_only_gain_optional_parameters(new, is_compatible):
    assert (surface.missing({"f(a, b=1, *, c=None)"}, {new}) == []) == is_compatible


@pytest.mark.parametrize(
    ("new", "is_compatible"),
    [
        ("void f(const A& renamed, int n = 1, B b = {}) { g(); }", True),
        ("void f(A& a, int n = 1);", False),
        ("void f(const A& a, int n = 2);", False),
        ("void f(const A& a, int n = 1, B b);", False),
        ("int f(const A& a, int n = 1);", False),
        ("namespace detail { void f(const A& a, int n = 1); }", False),
    ],
)
def test_a_cpp_function_may_only_gain_optional_parameters(new, is_compatible):
    def lines(code):
        return {f"{'::'.join(name)}: {text}" for name, text in declarations(f"namespace n {{ {code} }}")}

    assert (surface.missing(lines("void f(const A& a, int n = 1);"), lines(new)) == []) == is_compatible
