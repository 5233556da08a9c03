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


def nile() -> pd.DataFrame:
    """The Nile's yearly flow at Aswan, 1871-1970, in units of 10⁸ m³."""
    return _read("nile")


def earthquakes() -> pd.DataFrame:
    """The number of major earthquakes in the world in each year, 1900-2006."""
    return _read("earthquakes")


def us_macro() -> pd.DataFrame:
    """Quarterly figures for the US economy, 1959-2009. `realgdp` is its output."""
    return _read("us_macro")


def addresses() -> pd.DataFrame:
    """600 paragraphs from US State of the Union addresses of 1801-1830 and 1870-1899."""
    return _read("addresses")


def weather() -> pd.DataFrame:
    """Quinlan's 14 Saturday mornings: four words about the weather, and whether to play."""
    return _read("weather")
