"""The transition probabilities of a Markov chain with 400 states, at 60 times."""

import numpy as np
from scipy import linalg

rates = np.random.default_rng(0).random((400, 400)) / 400
rates -= np.diag(rates.sum(axis=1))
print(sum(np.trace(linalg.expm(time * rates)) for time in np.logspace(-1, 2, 60)))
