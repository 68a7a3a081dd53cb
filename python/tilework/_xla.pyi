jaxlib_version: str
gpu_back_end: str
factor_handlers: tuple[object, object]
solve_handlers: tuple[object, object]
