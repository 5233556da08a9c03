"""The tables that ship with the course. docs/data.md credits their makers."""

from importlib.resources import files

import pandas as pd


def _read(name: str) -> pd.DataFrame:
    with (files(__name__) / "files" / f"{name}.csv").open("rb") as file:
        return pd.read_csv(file)


def penguins() -> pd.DataFrame:
    """344 penguins of three species from the Palmer Archipelago. 19 cells are missing."""
    return _read("penguins")


def abalone() -> pd.DataFrame:
    """4,177 sea snails: sex, seven measurements, and the shell rings that give their age."""
    return _read("abalone")
