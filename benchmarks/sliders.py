"""Key press to new picture in real JupyterLab. Run: python -m benchmarks.sliders [NOTEBOOK...]"""

import statistics
import sys

from tools.lab import NOTEBOOKS, open_notebook, run_all

# The usual way to make such a slider: interact, scikit-learn and plt.show().
BASELINE = """
def baseline():
    import ipywidgets, matplotlib.pyplot as plt, numpy as np, sklearn.datasets, sklearn.svm
    X, y = sklearn.datasets.make_moons(300, noise=0.3, random_state=0)
    xs, ys = np.meshgrid(np.linspace(-2, 3, 200), np.linspace(-1.5, 2, 200))
    @ipywidgets.interact(C=ipywidgets.FloatLogSlider(1, min=-2, max=3, description="baseline"))
    def draw(C):
        model = sklearn.svm.SVC(C=C, gamma=1).fit(X, y)
        z = model.decision_function(np.column_stack([xs.ravel(), ys.ravel()])).reshape(xs.shape)
        plt.contourf(xs, ys, z, 20, cmap="RdBu")
        plt.contour(xs, ys, z, [-1, 0, 1], colors="k")
        plt.scatter(*X.T, c=y)
        plt.title(f"C = {C:.3g}")
        plt.show()
baseline()
"""

# Steps towards the farther end, so that every value is new. Returns the milliseconds of each.
TIME_STEPS = """async handle => {
    const output = handle.closest('.jp-OutputArea-output');
    const pictures = () => [...output.querySelectorAll('img')];
    const shown = () => pictures().map(image => image.src);
    const pause = ms => new Promise(resume => setTimeout(resume, ms));
    const [low, now, high] = ['min', 'now', 'max'].map(k => +handle.getAttribute('aria-value' + k));
    const [away, back] = now - low < high - now ? ['Right', 'Left'] : ['Left', 'Right'];
    const press = side =>
        handle.dispatchEvent(new KeyboardEvent('keydown', {key: 'Arrow' + side, bubbles: true}));
    const times = [];
    steps: while (times.length < 9) {
        const before = shown(), start = performance.now();
        press(away);
        while (shown().length < before.length || shown().some(src => before.includes(src))) {
            if (performance.now() - start > 2000) break steps;  // the end of the slider
            await pause(2);
        }
        await Promise.allSettled(pictures().map(image => image.decode()));
        times.push(performance.now() - start);
        await pause(150);
    }
    for (let n = 0; n <= times.length; n++) {  // put it back, for the explorer's other sliders
        if (+handle.getAttribute('aria-valuenow') != now) press(back);
        await pause(100);
    }
    await pause(500);
    return times;
}"""


def time_sliders(notebook: str) -> None:
    with open_notebook(notebook) as page:
        run_all(page, extra_cell=BASELINE)
        page.wait_for_timeout(2000)
        rows = []
        for slider in page.locator(".widget-slider").all():
            slider.scroll_into_view_if_needed()
            cell = slider.evaluate(
                "e => e.closest('.jp-Cell').querySelector('.cm-content').innerText"
            )
            explorer = cell.partition("def ")[2].partition("(")[0]
            times = slider.locator(".noUi-handle").evaluate(TIME_STEPS)
            rows.append((explorer, slider.locator("label").inner_text(), statistics.median(times)))
    *ours, (last, _, baseline) = rows
    if last != "baseline":
        raise SystemExit(f"{notebook} did not run to its end")
    for explorer, label, step in ours:
        name = f"{notebook[:2]} {explorer} | {label}"
        print(f"| {name} | {step:.0f} | {baseline:.0f} | {baseline / step:.1f}× |", flush=True)


if __name__ == "__main__":
    print("\n| Explorer | Slider | mlbook, ms | baseline, ms | Ratio |\n|---|---|--:|--:|--:|")
    for name in sys.argv[1:] or sorted(path.name for path in NOTEBOOKS.glob("*.ipynb")):
        time_sliders(name)
