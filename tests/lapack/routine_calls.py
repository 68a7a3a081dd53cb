"""A valid call of any of our routines on n×n matrices, made from the names of its parameters in our headers."""

import ctypes
import functools
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

HEADERS = Path(__file__).parents[2] / "include/tilework/compat/blas"
TYPES = {"float": np.float32, "double": np.float64, "float _Complex": np.complex64, "double _Complex": np.complex128}
SCALARS = {"int32": "c_int32", "int64": "c_int64", "float32": "c_float", "float64": "c_double"}
OPTIONS = {"uplo": "L", "side": "L", "norm": "1", "diag": "N", "trans": "N", "trana": "N", "tranb": "N", "fact": "E"}
OPTIONS |= {"jobz": "V", "jobvl": "N", "jobvr": "V", "jobvs": "V", "jobvsl": "V", "jobvsr": "V", "jobu": "S"}
OPTIONS |= {"jobvt": "S", "jobv": "V", "jobq": "Q", "compz": "I", "compq": "V", "sort": "N", "sense": "N", "range": "I"}
OPTIONS |= {"order": "B", "vect": "Q", "job": "B", "balanc": "B", "howmny": "B"}
OWN_OPTIONS = {"gesdd": {"jobz": "S"}, "ggsvd3": {"jobu": "U"}, "hseqr": {"job": "S"}, "trevc": {"side": "R"}}
OWN_OPTIONS |= {"syevr": {"range": "A"}, "stemr": {"range": "A"}, "trsen": {"job": "N"}}
EARLIER = {
    "getrf": "getrs getri gecon",
    "potrf": "potrs potri pocon",
    "sytrf": "sytrs sytri sycon",
    "gbtrf": "gbtrs gbcon",
    "pbtrf": "pbtrs",
    "gttrf": "gttrs",
    "geqrf": "orgqr ormqr",
    "geqrt": "gemqrt",
    "gebrd": "orgbr ormbr",
    "sytrd": "orgtr ormtr",
    "gehrd": "orghr ormhr hseqr",
    "gebal": "gebak",
    "gees": "trevc trsen trsyl",
    "gges": "tgsen",
    "stebz": "stein",
}
"""Each routine, and those that take what it leaves."""
RENAMED = {"gemqrt": {"v": "a"}, "orgbr": {"tau": "tauq"}, "ormbr": {"tau": "tauq"}, "hseqr": {"h": "a"}}
RENAMED |= {"trevc": {"t": "a", "vr": "vs"}, "trsen": {"t": "a", "q": "vs"}, "tgsen": {"q": "vsl", "z": "vsr"}}


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str
    """char, int, select, or a key of TYPES."""
    is_address: bool


def parameter_of(text: str, element: str) -> Parameter:
    enumerations = {"CBLAS_LAYOUT": "layout", "CBLAS_TRANSPOSE": "trans"}
    if text.startswith("CBLAS_"):
        return Parameter(enumerations.get(text, text[6:].lower()), "char", False)
    declared, name = text.removeprefix("const ").rsplit(" ", 1)
    kind = declared.removesuffix("*")
    kind = {"int32_t": "int", "void": element}.get(kind, "select" if "SELECT" in kind else kind)
    return Parameter(
        name, kind, declared.endswith("*") and (name, declared) not in {("alpha", "void*"), ("beta", "void*")}
    )


@functools.cache
def prototypes(header: str, pattern: str) -> dict[str, list[Parameter]]:
    text = subprocess.check_output(["cc", "-E", "-P", "-w", "-DTILEWORK_LAPACKE_ALONE", HEADERS / header], text=True)
    found = {}
    for name, parameters in re.findall(pattern + r" ?\(([^()]*)\);", text):
        element = "float _Complex" if "c" in name[:2] and "z" not in name[:2] else "double _Complex"
        found[name] = [parameter_of(each.strip(), element) for each in parameters.split(",")]
    return found


def lapack_routines() -> dict[str, list[Parameter]]:
    """With the parameters of LAPACKE's `_work` form."""
    return prototypes("lapacke.h", r"LAPACKE_(\w+)_work")


def simple_routines() -> dict[str, list[Parameter]]:
    return prototypes("lapacke.h", r"LAPACKE_([a-z0-9]+)")


def blas_routines() -> dict[str, list[Parameter]]:
    """Those that take a length."""
    every = prototypes("cblas.h", r"cblas_((?!xerbla)[a-z0-9]+)(?:_sub)?")
    return {
        name: [p for p in its if p.name != "result"] for name, its in every.items() if any(p.name == "n" for p in its)
    }


def family_of(routine: str) -> str:
    return re.sub("^un", "or", re.sub("^he", "sy", routine[1:]))


class Problem:
    """The arguments of one routine, by name. Each matrix is n×n, in the given order."""

    def __init__(self, routine: str, n: int, word: type = np.int32, order: Literal["C", "F"] = "F") -> None:
        self.routine, self.n, self.word, self.order = routine, n, word, order
        self.values: dict[str, Any] = {}
        self.scalars: dict[str, Any] = {}
        """Any that are not to have their usual values."""

    def earlier(self) -> list[str]:
        """The routine that must run first, if any."""
        letter, name = self.routine[0], self.routine[1:]
        for first, takers in EARLIER.items():
            if family_of(self.routine) in takers.split():
                if first == "stebz":
                    return [letter.translate(str.maketrans("cz", "sd")) + first]
                return [letter + (re.sub("^sy", "he", first) if name[:2] in {"he", "un"} else first)]
        return []

    def arguments(self, routine: str, parameters: list[Parameter]) -> dict[int, Any]:
        """Characters, numbers and arrays, by their places. An array lasts from one routine to the next."""
        names = {parameter.name for parameter in parameters}
        found = {}
        for place, parameter in enumerate(parameters):
            name = RENAMED.get(family_of(routine), {}).get(parameter.name, parameter.name)
            if parameter.name == "layout":
                continue
            if not parameter.is_address:
                found[place] = self.scalar(routine, parameter)
                continue
            if name not in self.values or name.endswith("work") or (family_of(routine), name) == ("trsyl", "b"):
                self.values[name] = self.array(routine, parameter, "ld" + parameter.name in names)
            found[place] = self.values[name]
        return found

    def scalar(self, routine: str, parameter: Parameter) -> Any:
        n, name, family = self.n, parameter.name, family_of(routine)
        few = max(n // 10, 1)
        if parameter.kind == "char":
            return (OPTIONS | OWN_OPTIONS.get(family, {}) | self.scalars)[name]
        if parameter.kind == "select":
            return None
        if parameter.kind != "int":
            usual = {"rcond": 1e-6, "tol": -1, "abstol": 0, "anorm": n, "c": 0.6, "s": 0.8}
            return TYPES[parameter.kind]((usual | self.scalars).get(name, 0.75))
        sizes = dict.fromkeys(["nrhs", "kl", "ku", "kd", "iu"], few) | {"nb": min(n, 32), "ijob": 0, "ncc": 0}
        sizes |= dict.fromkeys(["incx", "incy", "ilo", "il", "itype", "isgn", "wantq", "wantz"], 1)
        sizes |= {"k": few} if family[1:2] == "b" else {"m": few} if family == "stein" else {}
        return self.word(self.room() if name.endswith("work") else (sizes | self.scalars).get(name, n))

    def room(self) -> int:
        return 8 * self.n * self.n + 200 * self.n + 5000

    def array(self, routine: str, parameter: Parameter, is_matrix: bool) -> Any:
        n, name, family = self.n, parameter.name, family_of(routine)
        if parameter.kind == "char":
            return np.array([b"N"])
        if name.endswith("work"):
            return np.zeros(self.room(), TYPES.get(parameter.kind, self.word))
        if parameter.kind == "int":
            return (np.arange(2 * n) % 2 * (name == "select")).astype(self.word)
        generator = np.random.default_rng(list(name.encode()))
        values = generator.uniform(-1, 1, (n, n)) + 1j * generator.uniform(-1, 1, (n, n))
        values = values if "Complex" in parameter.kind else values.real
        is_definite = (
            re.match("p[os]|tr|.p[ms]v|[sc]po", family) if name == "a" else (family[:4], name) == ("sygv", "b")
        )
        if is_definite:
            values = values + values.conj().T + 2 * n * np.eye(n)
        if (family, name) == ("trsyl", "b"):
            values = self.values["a"] + n * np.eye(n)
        if name in {"a", "ab"} and re.match("[pt]b", family):
            values[0] = 2 * n
        if name == "h" and not is_matrix:  # A modified rotation.
            values[0, :5] = -1, 0.6, -0.8, 0.8, 0.6
        if not is_matrix:
            values = values.T[np.triu_indices(n)] if name == "a" else values[0] + 4 * ((family, name) == ("ptsv", "d"))
        return np.array(values, TYPES[parameter.kind], order=self.order)


def fortran_arguments(problem: Problem, routine: str) -> list[Any]:
    """An array for each argument, `info` included."""
    parameters = lapack_routines().get(routine) or blas_routines()[routine]
    listed = list(problem.arguments(routine, parameters).values())
    if routine in lapack_routines() and "lange" not in routine:
        listed.append(problem.word(0))
    return [np.asarray(value.encode() if isinstance(value, str) else 0 if value is None else value) for value in listed]


def call_fortran(function: Callable[..., Any], arguments: list[Any]) -> Any:
    lengths = [ctypes.c_size_t(1)] * sum(argument.dtype.kind == "S" for argument in arguments)
    return function(*(ctypes.c_void_p(argument.ctypes.data) for argument in arguments), *lengths)


def call_lapacke(function: Callable[..., Any], problem: Problem, routine: str, parameters: list[Parameter]) -> Any:
    def passed(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return ctypes.c_void_p(value.ctypes.data)
        if isinstance(value, np.generic):
            return getattr(ctypes, SCALARS[value.dtype.name])(value.item())
        return None if value is None else ctypes.c_char(value.encode())

    layout = [{"C": 101, "F": 102}[problem.order]] if parameters[0].name == "layout" else []
    return function(*layout, *map(passed, problem.arguments(routine, parameters).values()))
