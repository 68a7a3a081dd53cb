"""A Kalman filter with 60 states and 30 sensors, over 15,000 steps."""

import numpy as np
from scipy import linalg

generator = np.random.default_rng(0)
transition = 0.98 * np.linalg.qr(generator.standard_normal((60, 60)))[0]
sensors = generator.standard_normal((30, 60))
process_noise, sensor_noise = 0.01 * np.eye(60), np.eye(30)
state, covariance = np.zeros(60), np.eye(60)
for reading in generator.standard_normal((15000, 30)):
    state = transition @ state
    covariance = transition @ covariance @ transition.T + process_noise
    cross = sensors @ covariance
    gain = linalg.cho_solve(linalg.cho_factor(cross @ sensors.T + sensor_noise), cross).T
    state += gain @ (reading - sensors @ state)
    covariance -= gain @ cross
    covariance = (covariance + covariance.T) / 2
print(np.linalg.norm(state) + np.trace(covariance))
