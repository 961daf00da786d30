"""Analytic solutions for an ideal gas."""

import numpy as np
from scipy.integrate import solve_ivp
from scipy.optimize import brentq


def sod(speed: np.ndarray, gamma: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The density, velocity and pressure at each x / t."""
    thin, low = 0.125, 0.1
    sound, ratio = np.sqrt(gamma), (gamma - 1) / (gamma + 1)

    def behind_shock(pressure: float) -> float:
        return (pressure - low) * np.sqrt((1 - ratio) / thin / (pressure + ratio * low))

    def behind_fan(pressure: float) -> float:
        return 2 * sound / (gamma - 1) * (1 - pressure ** ((gamma - 1) / (2 * gamma)))

    middle = brentq(lambda pressure: behind_shock(pressure) - behind_fan(pressure), low, 1)
    flow = behind_fan(middle)
    shocked = thin * (middle + ratio * low) / (low + ratio * middle)
    velocity = np.clip(2 / (gamma + 1) * (sound + speed), 0, flow)
    density = (1 - (gamma - 1) / 2 * velocity / sound) ** (2 / (gamma - 1))
    regions = [speed < flow, speed < flow * shocked / (shocked - thin)]
    return (
        np.select(regions, [density, shocked], thin),
        np.select(regions, [velocity, flow], 0),
        np.select(regions, [density**gamma, middle], low),
    )


def isothermal_tube(speed: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The same for Sod's densities, and a speed of sound of 1."""
    thin = 0.125
    mach = brentq(lambda mach: mach - 1 / mach + np.log(thin * mach**2), 1, 10)
    velocity = np.where(speed < mach, np.clip(1 + speed, 0, mach - 1 / mach), 0)
    density = np.where(speed < mach, np.exp(-velocity), thin)
    return density, velocity, density


class Sedov:
    """A point explosion with an energy of 1, in cold gas of density 1."""

    def __init__(self, time: float, gamma: float = 5 / 3) -> None:
        """Integrates inwards from the shock, in units of its radius and speed."""

        def slopes(x: float, state: np.ndarray) -> list[float]:
            density, velocity, pressure = state[:3]
            lag = velocity - x
            matrix = [[lag, density, 0], [0, lag, 1 / density], [-gamma * lag / density, 0, lag / pressure]]
            changes = np.linalg.solve(matrix, [-2 * density * velocity / x, 1.5 * velocity, 3])
            shell = -4 * np.pi * x**2
            return [*changes, shell * density * velocity**2 / 2, shell * pressure / (gamma - 1)]

        jump = [(gamma + 1) / (gamma - 1), 2 / (gamma + 1), 2 / (gamma + 1), 0, 0]
        places = np.linspace(1, 0.05, 200)
        *inside, kinetic, thermal = solve_ivp(slopes, [1, 0.05], jump, t_eval=places, rtol=1e-8, atol=1e-12).y
        self.kinetic = kinetic[-1] / (kinetic[-1] + thermal[-1])
        self.radius = (6.25 * time**2 / (kinetic[-1] + thermal[-1])) ** 0.2
        speed = 0.4 * self.radius / time
        self.radii = self.radius * places[::-1]
        self.density, self.velocity, self.pressure = np.array(inside)[:, ::-1] * [[1], [speed], [speed**2]]
