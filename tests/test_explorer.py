import gc
import io
import warnings

import numpy as np
import pytest
from ipywidgets.widgets import widget
from matplotlib.figure import Figure
from PIL import Image

from mlbook.plots import chains, figures
from mlbook.widgets import choice, explore, log_slider, slider
from mlbook.widgets.canvas import Canvas
from mlbook.widgets.explorer import WIDGET_VIEW


@pytest.fixture(autouse=True)
def shown(monkeypatch):
    bundles = []
    monkeypatch.setattr(figures, "display", lambda bundle, **_: bundles.append(bundle))
    return bundles


def wave(ax, k):
    """A wave."""
    ax.plot(np.sin(k * np.linspace(0, 3, 50)), label="wave")


def test_one_output_holds_the_live_view_a_still_and_a_fixed_text(shown):
    explorer = explore(k=slider(1, 5))(wave)
    explorer.controls["k"].value = 3
    (bundle,) = shown
    assert bundle["text/plain"] == "A wave."
    assert bundle[WIDGET_VIEW]["model_id"] == explorer.view.model_id
    assert Image.open(io.BytesIO(bundle["image/png"])).format == "PNG"


def test_an_error_shows_as_text_and_clears_on_the_next_good_move():
    @explore(k=slider(1, 3))
    def fragile(ax, k):
        wave(ax, k)
        if k == 2:
            print("so far, so good")
            raise ValueError("<b>two</b>")

    first = fragile.picture.value
    fragile.controls["k"].value = 2
    assert isinstance(fragile.error, ValueError) and fragile.picture.value == first
    assert "ValueError: &lt;b&gt;two&lt;/b&gt;" in fragile.message.value
    assert "so far, so good" in fragile.message.value
    assert "raise ValueError" in fragile.message.value
    fragile.controls["k"].value = 1
    assert (fragile.error, fragile.message.value, fragile.picture.value) == (None, "", first)


def test_an_interrupt_says_what_to_do_next():
    @explore(k=slider(1, 3))
    def endless(ax, k):
        if k == 2:
            raise KeyboardInterrupt

    endless.controls["k"].value = 2
    assert "Move the control back" in endless.message.value
    endless.controls["k"].value = 3
    assert endless.message.value == ""


def test_warnings_and_prints_show_under_the_controls():
    @explore(k=slider(1, 3))
    def chatty(ax, k):
        print("k is", k)
        warnings.warn("careful", stacklevel=1)

    chatty.controls["k"].value = 2
    assert "k is 2\nUserWarning: careful" in chatty.message.value


def test_it_keeps_its_data_when_a_later_cell_rebinds_the_name():
    notebook = {"data": [1, 2, 4]}
    exec("def draw(ax, k): ax.plot(data[:k])", notebook)
    explorer = explore(k=slider(2, 3))(notebook["draw"])
    first = explorer.picture.value
    notebook["data"] = [9, 0, 0]
    explorer.controls["k"].value = 3
    explorer.controls["k"].value = 2
    assert explorer.picture.value == first


def test_moves_reruns_and_failed_runs_leave_nothing_behind():
    def census():
        gc.collect()
        return len(widget._instances), sum(type(each) is Figure for each in gc.get_objects())

    explore(k=slider(1, 9))(wave)
    before = census()
    with pytest.raises(TypeError, match="unexpected keyword argument 'misspelt'"):
        explore(misspelt=slider(1, 9))(wave)
    for k in range(2, 6):
        explore(k=slider(1, 9))(wave).controls["k"].value = k
    assert census() == before


def in_place(ax):
    ax.set(xlim=(0, 3), ylim=(0, 3))


DRAWINGS = {
    "line": lambda ax, k: ax.plot([0, k], [k, 1], label=f"k = {k}"),
    "bars": lambda ax, k: ax.bar([1, 2], [k, 2], label="bars"),
    "image": lambda ax, k: ax.imshow(np.eye(3) * k, vmax=3),
    "contours": lambda ax, k: ax.contourf(np.eye(3) ** k + np.tri(3) * k),
    "own legend": lambda ax, k: (ax.plot([0, k], label=str(k)), ax.legend()),
    "text": lambda ax, k: (ax.text(1, 1, str(k)), ax.set_title("one" * (k == 1)), in_place(ax)),
    "ticks": lambda ax, k: (ax.set_xticks([1], [str(k)]), in_place(ax)),
    "grid": lambda ax, k: (ax.grid(k == 2), in_place(ax)),
    "colour bar": lambda ax, k: ax.figure.colorbar(ax.imshow(np.eye(3) * k)),
    "inverted": lambda ax, k: (ax.plot([1, k + 1]), ax.invert_yaxis()),
    "image, then line": lambda ax, k: ax.imshow(np.eye(2)) if k == 1 else ax.plot([0, 1]),
    "log, then linear": lambda ax, k: (ax.semilogy if k == 1 else ax.plot)([1, 100]),
    "names": lambda ax, k: ax.bar([f"a{k}", f"b{k}"], [1, 2]),
    "inset": lambda ax, k: ax.inset_axes((0.3 * k, 0.5, 0.2, 0.2)),
    "boxes": lambda ax, k: ax.boxplot([[1, 2, 3]] * (4 - k)),
    "left title": lambda ax, k: ax.set_title("one", loc="left") if k == 1 else None,
    "line, then nothing": lambda ax, k: ax.plot([100, 200]) if k == 1 else None,
    "twin": lambda ax, k: ax.twinx().plot([0, k]),
}


@pytest.mark.parametrize("draw", DRAWINGS.values(), ids=DRAWINGS)
def test_a_reused_canvas_paints_what_a_new_one_would(draw):
    reused, new = Canvas(1, None), Canvas(1, None)
    first = np.array(reused.paint(lambda ax: draw(ax, 1)))
    second = np.array(reused.paint(lambda ax: draw(ax, 2)))

    def in_the_same_place(ax):
        if reused.reusable:
            ax.figure.set_layout_engine("none")
            ax.set_position(reused.axes.get_position(original=True))
        draw(ax, 2)

    assert not np.array_equal(first, second)
    different = (second != np.array(new.paint(in_the_same_place))).any(axis=2)
    assert different[:-50].mean() < 1e-4  # the legend's strip is placed by the layout engine
    assert np.array_equal(np.array(reused.paint(lambda ax: draw(ax, 1))), first)


def test_controls_give_the_kind_of_value_that_their_ends_suggest():
    assert type(slider(1, 5)().value) is int
    assert slider(0, 1, start=0.5)().value == 0.5
    assert slider(0.0, 0.01, step=0.001)().readout_format == ".3f"
    assert log_slider(0.01, 1000, start=10)().value == 10
    assert choice("a", "b")().value == "a"
    assert choice((1, 2), (3, 4))().value == (1, 2)
    assert slider(np.float32(0), np.float32(0.5))().max == 0.5


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: slider(5, 1), "low < high, with start between"),
        (lambda: slider(1, 5, start=9), "low < high, with start between"),
        (lambda: slider(1, 5, step=0), "step"),
        (lambda: log_slider(0, 1), "greater than zero"),
        (choice, "at least one"),
        (lambda: explore(k=(1, 5))(wave), "k needs slider"),
        (lambda: explore(size=slider(1, 5)), "another name"),
    ],
)
def test_bad_controls_name_their_cause(attempt, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        attempt()


def test_a_returned_graph_shows_beside_the_picture_in_a_box_of_fixed_size(shown):
    @explore(size=(4, 3), k=slider(1, 5))
    def with_graph(ax, k):
        return chains({"row": [f"step {n}" for n in range(k)]})

    height = with_graph.graph.layout.height
    with_graph.controls["k"].value = 3
    assert b"step 2" in bytes(with_graph.graph.value) and with_graph.graph.layout.height == height
    assert Image.open(io.BytesIO(shown[0]["image/png"])).width > 2 * int(with_graph.picture.width)
