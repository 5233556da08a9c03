import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import svm as library
from sklearn.datasets import make_moons

from mlbook import plots
from mlbook.plots.classes import grid_rows
from mlbook.plots.figures import add_legend, new_figure
from mlbook.plots.graphs import render
from mlbook.plots.margins import decision_on_grid
from mlbook.svm import SVC

NAMES = ["R&D", "<none>", '5" disk', "C:\\new", "dir\\", "&lt;", "$a_$", "花瓣长度", "_x", "\\$1"]
X, Y = make_moons(60, noise=0.3, random_state=0)


def test_graphviz_shows_names_as_typed_without_a_dot_program(monkeypatch):
    monkeypatch.setenv("PATH", "")
    svg = ET.fromstring(render(plots.chains({"row": NAMES})))
    assert [text.text for text in svg.iterfind(".//{*}text")] == ["row", *NAMES]


@pytest.mark.filterwarnings("ignore:Glyph")  # this machine may have no Chinese font
@pytest.mark.parametrize("name", NAMES)
def test_matplotlib_shows_names_as_typed(name, monkeypatch):
    fig, ax = new_figure(1)
    plots.points(ax, pd.DataFrame(X, columns=[name, "b"]), np.where(Y, name, "other"))
    add_legend(fig)
    drawn = []
    renderer = fig.canvas.get_renderer()
    monkeypatch.setattr(
        renderer,
        "draw_text",
        lambda gc, x, y, s, *_, ismath, **__: drawn.append((s.strip(), ismath)),
    )
    fig.draw(renderer)
    assert drawn.count((name, False)) == 2  # the axis and the legend


@pytest.mark.parametrize("gamma", [0.01, 1, 100])
def test_the_quick_rbf_grid_is_the_decision_function(gamma):
    model = SVC(gamma=gamma).fit(X + 50, Y)
    xs, ys = np.linspace(48, 53, 30), np.linspace(48, 52, 20)
    expected = model.decision_function(grid_rows(xs, ys)).reshape(20, 30)
    assert_allclose(decision_on_grid(model, X, xs, ys), expected, atol=1e-10)


@pytest.mark.parametrize("model", [SVC(), SVC(kernel="poly"), library.SVC()], ids=str)
def test_the_drawn_boundary_and_edges_lie_where_the_score_is_0_and_1(model):
    table = pd.DataFrame(X, columns=["a", "b"])
    _, ax = new_figure(1)
    plots.margin(ax, model.fit(table, Y), table, Y)
    outlines = [patch.get_path().vertices for patch in ax.patches if not patch.get_fill()]
    for level, vertices in zip((-1, 1, 0), outlines, strict=True):
        scores = model.decision_function(pd.DataFrame(vertices, columns=["a", "b"]))
        assert_allclose(scores, level, atol=0.01)


def test_what_cannot_be_drawn_is_named():
    _, ax = new_figure(1)
    with pytest.raises(ValueError, match="two features"):
        plots.points(ax, np.ones((4, 3)), [0, 0, 1, 1])
    with pytest.raises(ValueError, match="two classes"):
        plots.margin(ax, SVC().fit(X, np.arange(60) % 3), X, np.arange(60) % 3)


def test_a_confusion_matrix_of_many_classes_shows_the_most_confused_as_typed():
    names = np.array([f"$a_$ R&D {k:02}" for k in range(15)])
    t, predicted = names.repeat(2), names.repeat(2)
    predicted[-1] = names[-2]
    figure, ax = new_figure(1)
    plots.confusion(ax, t, predicted)
    figure.canvas.draw()
    assert ax.get_yticklabels()[-1].get_text() == r"\$a_\$ R&D 14 (12)"
    assert [text.get_text() for text in ax.texts][-2:] == ["1", "1"]
    assert "12 most confused of 15" in ax.get_xlabel()


def test_letters_without_a_font_give_one_warning_with_advice():
    with (
        pytest.warns(UserWarning, match="install the font") as caught,
        plots.figure("Tengwar.") as ax,
    ):
        ax.set_title("\U000f0001\U000f0002\U000f0003")
    assert len(caught) == 1
