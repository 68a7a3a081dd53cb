"""Mends what JAX's transformations would do to calls inside loops and branches, and checks that on this JAX.

It needs JAX's private names. Programs that do not communicate are left to JAX's own rules.
"""

import itertools
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax._src import core
from jax._src.interpreters import batching
from jax._src.interpreters import partial_eval as pe
from jax._src.lax.control_flow import loops
from mpi4py import MPI

from ._call import Call, Marks
from ._elementwise import Comparison, allreduce, barrier
from ._order import EFFECT
from ._ranks import Envelope

FIRST_WITHOUT_HOISTING = (0, 12, 2)


def _calls_in(jaxpr: Any, within: tuple[str, ...] = ()) -> Iterator[tuple[Call, tuple[str, ...]]]:
    """Each call, with the parameters that hold it, such as 'scan.jaxpr'."""
    for equation in jaxpr.eqns:
        if isinstance(call := equation.params.get("call"), Call):
            yield call, within
        for name, value in equation.params.items():
            for inner in core.jaxprs_in_params({name: value}):
                yield from _calls_in(inner, (*within, f"{equation.primitive.name}.{name}"))


def _jaxpr_like(old: Any, constants: Any, inputs: Any, outputs: Any, equations: Any) -> Any:
    names = old.debug_info.with_unknown_names() if hasattr(old.debug_info, "with_unknown_names") else old.debug_info
    effects = pe.make_jaxpr_effects(constants, inputs, outputs, equations)
    return core.Jaxpr(constants, inputs, outputs, equations, effects, names)


def _hoist(body: Any, input_varies: Sequence[bool], must_stay: Sequence[bool]) -> tuple[Any, Any, list[bool], Any]:
    """Splits a loop's body as `partial_eval_jaxpr_nounits` does, but leaves every effect in the loop."""
    jaxpr = body.jaxpr
    varying_inputs = list(itertools.compress(jaxpr.invars, input_varies))
    varying = set(varying_inputs)

    def varies(atom: Any) -> bool:
        return isinstance(atom, core.Var) and atom in varying

    before, inside = [], []
    for equation in jaxpr.eqns:
        if equation.effects or any(map(varies, equation.invars)):
            inside.append(equation)
            varying.update(equation.outvars)
        else:
            before.append(equation)

    stays = [must or varies(atom) for atom, must in zip(jaxpr.outvars, must_stay, strict=True)]
    loop_outputs = list(itertools.compress(jaxpr.outvars, stays))
    needed = itertools.chain(*(equation.invars for equation in inside), loop_outputs)
    passed = list(dict.fromkeys(atom for atom in needed if isinstance(atom, core.Var) and not varies(atom)))
    fixed_inputs = [atom for atom in jaxpr.invars if not varies(atom)]
    fixed_outputs = [atom for atom, in_loop in zip(jaxpr.outvars, stays, strict=True) if not in_loop]
    hoisted = _jaxpr_like(jaxpr, jaxpr.constvars, fixed_inputs, [*fixed_outputs, *passed], before)
    loop = _jaxpr_like(jaxpr, [], [*passed, *varying_inputs], loop_outputs, inside)
    closed = type(body)
    return closed(hoisted, body.consts), closed(loop, ()), stays, [atom.aval for atom in passed]


class _PartialEvaluation:
    """Stands in for that module in JAX's loops, in the releases that move invariant effects out of a `scan`."""

    def __getattr__(self, name: str) -> Any:
        return getattr(pe, name)

    @staticmethod
    def trace_to_jaxpr_nounits(function: Any, inputs: Any, instantiate: Any) -> Any:
        """Under `grad`."""
        body = function.f.args[0]
        if EFFECT not in body.effects:
            return pe.trace_to_jaxpr_nounits(function, inputs, instantiate)
        hoisted, loop, stays, _ = _hoist(body, [not x.is_known() for x in inputs], instantiate)
        values = iter(core.jaxpr_as_fun(hoisted)(*[x.get_known() for x in inputs if x.is_known()]))
        outputs = [
            pe.PartialVal.unknown(aval) if in_loop else pe.PartialVal.known(next(values))
            for aval, in_loop in zip(body.out_avals, stays, strict=True)
        ]
        return loop.jaxpr, outputs, list(values)

    @staticmethod
    def partial_eval_jaxpr_nounits(body: Any, unknowns: Any, instantiate: Any) -> Any:
        """Under `checkpoint`. Its other callers split primals from tangents."""
        if EFFECT in body.effects and sys._getframe(1).f_code.co_name == "_scan_partial_eval_custom":
            return _hoist(body, unknowns, instantiate)
        return pe.partial_eval_jaxpr_nounits(body, unknowns, instantiate)


_jax_records = pe.new_eqn_recipe


def _record(trace: Any, inputs: Any, outputs: Any, primitive: Any, parameters: Any, effects: Any, *rest: Any) -> Any:
    """JAX drops the derivative of a `checkpoint` or a `cond` whose result is unused, though other ranks wait for it."""
    recipe = _jax_records(trace, inputs, outputs, primitive, parameters, effects, *rest)
    if EFFECT in effects:
        trace.effect_handles.append(pe.EffectHandle(inputs, recipe))
    return recipe


_jax_maps_while = batching.fancy_primitive_batchers[lax.while_p]
_jax_maps_cond = batching.fancy_primitive_batchers[lax.cond_p]


def _map_while(axis: Any, operands: Any, axes: Any, **parameters: Any) -> Any:
    """JAX goes on updating the finished lanes if the condition has an effect. So the body takes over the condition."""
    if EFFECT not in parameters["cond_jaxpr"].effects:
        return _jax_maps_while(axis, operands, axes, **parameters)
    result_axes: list[Any] = []
    jax.eval_shape(lambda *all_: result_axes.extend(_jax_maps_while(axis, all_, axes, **parameters)[1]), *operands)
    if None in result_axes or not result_axes:  # Then the condition is not mapped either.
        return _jax_maps_while(axis, operands, axes, **parameters)

    def loop(*all_: Any) -> Any:
        first, second = itertools.accumulate([parameters["cond_nconsts"], parameters["body_nconsts"]])

        def with_condition(carry: Any) -> Any:
            return core.jaxpr_as_fun(parameters["cond_jaxpr"])(*all_[:first], *carry)[0], list(carry)

        def step(state: Any) -> Any:
            return with_condition(core.jaxpr_as_fun(parameters["body_jaxpr"])(*all_[first:second], *state[1]))

        return lax.while_loop(lambda state: state[0], step, with_condition(all_[second:]))[1]

    results = jax.vmap(loop, tuple(axes), axis_name=axis.name, axis_size=axis.size)(*operands)
    return results, [0] * len(results)


def _map_cond(axis: Any, operands: Any, axes: Any, **parameters: Any) -> Any:
    """With a mapped predicate every branch runs. Their calls pair up rightly only if the ranks choose alike."""
    communicating = [branch for branch in parameters["branches"] if axes[0] is not None and EFFECT in branch.effects]
    for ranks in dict.fromkeys(call.ranks for branch in communicating for call, _ in _calls_in(branch)):
        complaint = "a cond that communicates has a mapped predicate, which differs between ranks; use jax.lax.map"
        Comparison("cond", ranks, complaint, marks=Marks(lanes=(axis.size,)))(Envelope(), operands[0])
    return _jax_maps_cond(axis, operands, axes, **parameters)


def _is_sound() -> bool:
    """Traces the programs that JAX alone gets wrong."""

    def meet(x: Any) -> Any:
        barrier(comm=MPI.COMM_SELF)
        return x

    def repeat(x: Any) -> Any:
        return lax.scan(lambda y, _: (lax.mul(meet(y), x), None), x, length=2)[0]

    def count(x: Any) -> Any:
        return lax.while_loop(lambda y: lax.lt(meet(y), x), lax.neg, x)

    def ignore(x: Any) -> Any:
        jax.checkpoint(lambda y: allreduce(y, MPI.SUM, comm=MPI.COMM_SELF))(x)
        return x

    def places(function: Any, *shape: int) -> list[tuple[str, ...]]:
        return [within for _, within in _calls_in(jax.make_jaxpr(function)(jax.ShapeDtypeStruct(shape, jnp.float32)))]

    in_scans = places(jax.grad(lambda x: jax.checkpoint(repeat)(repeat(x))))
    return (
        ["scan.jaxpr" in within for within in in_scans] == [True, True]
        and places(jax.vmap(count), 2) == [(), ("while.body_jaxpr",)]
        and len(places(jax.grad(ignore))) == 2
    )


def take_charge() -> None:
    if jax.__version_info__ < FIRST_WITHOUT_HOISTING:
        vars(loops)["pe"] = _PartialEvaluation()
    vars(pe)["new_eqn_recipe"] = _record
    batching.fancy_primitive_batchers[lax.while_p] = _map_while
    batching.fancy_primitive_batchers[lax.cond_p] = _map_cond
    refusal = (
        f"JAX {jax.__version__} would move or drop Tilework's MPI calls. Upgrade Tilework, or install a JAX"
        " from 0.6.2 to 0.12.2."
    )
    try:
        with jax.disable_jit(False):
            is_sound = _is_sound()
    except Exception as error:
        raise ImportError(refusal) from error
    if not is_sound:
        raise ImportError(refusal)
