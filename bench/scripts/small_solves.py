"""Newton's method on 6,000 systems of 24 equations, one after another."""

import numpy as np

generator = np.random.default_rng(0)
total = 0.0
for _ in range(6000):
    a, b = generator.standard_normal((24, 24)) + 12 * np.eye(24), generator.standard_normal(24)
    x = np.zeros(24)
    for _ in range(12):
        x -= np.linalg.solve(a + np.diag(3 * x**2), a @ x + x**3 - b)
    total += float(x @ x)
print(total)
