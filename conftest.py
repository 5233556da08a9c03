import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_collectstart(collector: pytest.Collector) -> None:
    # nbval would compare SVG, whose coordinates follow the fonts of the machine.
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("image/svg+xml",)
