"""Recipes for controls. Each explorer builds its own from them, so one recipe can serve several."""

import math
from functools import partial
from numbers import Integral
from typing import Any, TypeAlias

import ipywidgets
from numpy import format_float_positional

Control: TypeAlias = partial[Any]


def slider(
    low: float, high: float, *, start: float | None = None, step: float | None = None
) -> Control:
    """Evenly spaced values: whole numbers if all the arguments are, and otherwise decimals."""
    start = low if start is None else start
    _check_range(low, high, start)
    if step is not None and not step > 0:
        raise ValueError(f"A slider's step must be greater than zero; got {step}.")
    settings = {"min": low, "max": high, "value": start}
    if all(isinstance(number, Integral | None) for number in (low, high, start, step)):
        return partial(ipywidgets.IntSlider, step=step or 1, **settings)
    step = step or (high - low) / 50
    decimals = len(format_float_positional(step, 3, fractional=False).partition(".")[2])
    return partial(ipywidgets.FloatSlider, step=step, readout_format=f".{decimals}f", **settings)


def log_slider(low: float, high: float, *, start: float | None = None) -> Control:
    """Ten steps for each factor of ten."""
    start = low if start is None else start
    _check_range(low, high, start)
    if low <= 0:
        raise ValueError(f"A log slider needs ends greater than zero; got {low}.")
    ends = {"min": math.log10(low), "max": math.log10(high)}
    return partial(ipywidgets.FloatLogSlider, value=start, step=0.1, readout_format=".3r", **ends)


def choice(*options: Any) -> Control:
    """A row of buttons, with the first one pressed."""
    if not options:
        raise ValueError("A choice needs at least one option.")
    return partial(
        ipywidgets.ToggleButtons,
        options=[(str(option), option) for option in options],
        style={"button_width": "auto"},
        layout={"display": "flex"},
    )


def _check_range(low: float, high: float, start: float) -> None:
    if not (low < high and low <= start <= high):
        raise ValueError(
            f"A slider needs low < high, with start between; got {low}, {high} and {start}."
        )
