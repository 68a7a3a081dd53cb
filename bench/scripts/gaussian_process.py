"""Fits a Gaussian process's length scale and noise to 1,200 points, and predicts with error bars."""

import numpy as np
from scipy import linalg, optimize
from scipy.spatial import distance

generator = np.random.default_rng(0)
x, x_new = generator.uniform(-3, 3, (1200, 4)), generator.uniform(-3, 3, (1200, 4))
y = np.sin(x).sum(axis=1) + 0.1 * generator.standard_normal(len(x))
squares = distance.cdist(x, x, "sqeuclidean")


def loss_and_gradient(logs: np.ndarray) -> tuple[float, np.ndarray]:
    scale, noise = np.exp(logs)
    kernel = np.exp(squares * (-0.5 / scale**2))
    factor = linalg.cho_factor(kernel + noise * np.eye(len(x)), lower=True)
    weights = linalg.cho_solve(factor, y)
    slope = linalg.cho_solve(factor, np.eye(len(x))) - np.outer(weights, weights)
    loss = y @ weights / 2 + np.log(np.diag(factor[0])).sum()
    return loss, np.array([np.vdot(slope, kernel * squares) / scale**2, noise * np.trace(slope)]) / 2


best = optimize.minimize(loss_and_gradient, [0, -2], jac=True, method="L-BFGS-B", options={"maxiter": 12})
scale, noise = np.exp(best.x)
lower = linalg.cholesky(np.exp(squares * (-0.5 / scale**2)) + noise * np.eye(len(x)), lower=True)
cross = linalg.solve_triangular(lower, np.exp(distance.cdist(x, x_new, "sqeuclidean") * (-0.5 / scale**2)), lower=True)
mean = cross.T @ linalg.solve_triangular(lower, y, lower=True)
print(mean.std() + (1 - (cross**2).sum(axis=0)).mean())
