"""The effect that keeps calls in order. It needs JAX's private names, which move."""

import functools
from collections.abc import Sequence
from typing import Any

import jax
from jax._src import core, dispatch, effects
from jax._src.interpreters import mlir, pxla
from numpy.typing import NDArray


class MpiEffect(effects.Effect):
    def __repr__(self) -> str:
        return "MPI"


EFFECT = MpiEffect()

# Not the shardable effects: each device would make every call, in any order.
for _allowed in (
    effects.ordered_effects,
    effects.lowerable_effects,
    effects.control_flow_allowed_effects,
    effects.custom_derivatives_allowed_effects,
    effects.remat_allowed_effects,
):
    _allowed.add_type(MpiEffect)
if hasattr(effects, "partial_eval_kept_effects"):
    effects.partial_eval_kept_effects.add_type(MpiEffect)


def wait_for_turn() -> None:
    """Waits for the calls in the compiled programs that this thread has started."""
    if (token := dispatch.runtime_tokens.current_tokens.get(EFFECT)) is not None:
        token.block_until_ready()


def run_compiled(primitive: Any, *operands: Any, **parameters: Any) -> Any:
    return dispatch.apply_primitive(primitive, *operands, **parameters)


def default_device() -> Any:
    return pxla.get_default_device()


@functools.cache
def _sharding_on(device: Any) -> Any:
    make = getattr(jax.sharding, "make_single_device_sharding", None) or jax.sharding.SingleDeviceSharding
    return make(device)


def adopt(values: NDArray[Any], aval: Any, device: Any, committed: bool) -> Any:
    """What `jax.device_put` makes of an aligned array, in a fraction of its time."""
    return pxla.batched_device_put(aval, _sharding_on(device), [values], [device], committed)


def lower_in_order(
    context: Any, target: str, operands: Sequence[Any], avals: Sequence[Any], in_place: bool, **attributes: Any
) -> Sequence[Any]:
    """A row-major custom call that takes the effect's token before its operands, and gives the next one."""
    with_tokens = context.replace(
        avals_in=[core.abstract_token, *avals], avals_out=[core.abstract_token, *context.avals_out]
    )
    rule = jax.ffi.ffi_lowering(target, has_side_effect=True, operand_output_aliases={1: 1} if in_place else {})
    token, *results = rule(with_tokens, context.tokens_in.get(EFFECT), *operands, **attributes)
    context.set_tokens_out(context.tokens_in.update_tokens(mlir.TokenSet({EFFECT: token})))
    return results
