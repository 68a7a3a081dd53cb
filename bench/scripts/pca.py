"""The principal components of 6,000 samples of 1,500 features: from the SVD, and from the covariance matrix."""

import numpy as np
from scipy import linalg

generator = np.random.default_rng(0)
x = generator.standard_normal((6000, 40)) @ generator.standard_normal((40, 1500)) + generator.random((6000, 1500))
x -= x.mean(axis=0)
_, values, components = linalg.svd(x, full_matrices=False)
variances, _ = np.linalg.eigh(np.cov(x, rowvar=False))
print(np.linalg.norm(x @ components[:40].T) / values[0] + variances[-1])
