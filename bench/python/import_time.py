"""Prints how many times a second `import tilework` could run, once NumPy is loaded."""

import importlib
import time

importlib.import_module("numpy")
start = time.perf_counter()
importlib.import_module("tilework")
print(1 / (time.perf_counter() - start))
