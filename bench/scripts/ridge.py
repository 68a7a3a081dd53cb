"""Chooses the penalty of a ridge regression on 1,500 features by five-fold cross-validation."""

import numpy as np
from scipy import linalg

generator = np.random.default_rng(0)
x = generator.standard_normal((6000, 1500))
y = x @ generator.standard_normal(1500) / 40 + generator.standard_normal(6000)
errors = np.zeros(8)
for fold in range(5):
    held_out = np.arange(len(x)) % 5 == fold
    train, test = x[~held_out], x[held_out]
    gram, moments = train.T @ train, train.T @ y[~held_out]
    for k, penalty in enumerate(np.logspace(0, 4, len(errors))):
        weights = linalg.solve(gram + penalty * np.eye(len(gram)), moments, assume_a="pos")
        errors[k] += np.mean((test @ weights - y[held_out]) ** 2)
print(errors.min())
