"""Chapter 9's last section in real JupyterLab, on a learner's own files."""

from pathlib import Path

import nbformat
import openpyxl

from mlbook import datasets
from tests.browser import expect, needs_browser, open_notebook, run_only

pytestmark = needs_browser

CHAPTER = "09_case_study.ipynb"
SPECIES = {"Adelie": "阿德利企鹅成鸟", "Gentoo": "巴布亚企鹅成鸟", "Chinstrap": "帽带企鹅的成鸟"}
NAMES = ["种类", "岛屿", "喙长（毫米）", "喙深（毫米）", "鳍长（毫米）", "体重 $g_a_b$", "性别"]
NO_WINDOWING = {"notebook-extension/tracker": {"windowingMode": "none"}}


def own_file_section(path, target, new_path):
    cells = nbformat.read(Path(__file__).parents[2] / "notebooks" / CHAPTER, 4).cells
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    start = next(k for k, source in enumerate(code) if source.startswith("path = "))
    stop = next(k for k, source in enumerate(code) if "final.predict" in source) + 1
    answers = f"path, target, new_path = {(str(path), target, str(new_path))!r}"
    return [code[0], answers, *code[start + 1 : stop]]


def chinese_files(folder):
    birds = datasets.penguins().drop(columns="year").replace(SPECIES).set_axis(NAMES, axis=1)
    sheet = openpyxl.Workbook().active
    sheet.append(["企鹅测量记录"])
    sheet.append(NAMES)
    for row in birds.astype(object).where(birds.notna(), None).to_numpy().tolist():
        sheet.append(row)
    for area in ("A1:G1", "A3:A154", "A155:A278", "A279:A346"):
        sheet.merge_cells(area)
    sheet.parent.save(folder / "企鹅.xlsx")
    birds.iloc[[0, 200, 300], 1:].to_csv(folder / "新企鹅.csv", index=False)
    return folder / "企鹅.xlsx", "种类", folder / "新企鹅.csv"


def snail_files(folder):
    snails = datasets.abalone()
    snails.head(400).to_csv(folder / "snails.csv", sep=";", decimal=",", index=False)
    snails.iloc[400:403, :-1].to_excel(folder / "new.xlsx", index=False)
    return folder / "snails.csv", "rings", folder / "new.xlsx"


def test_from_a_file_to_predictions_for_another(tmp_path):
    with open_notebook(CHAPTER, NO_WINDOWING) as page:
        outputs = page.locator(".jp-OutputArea-output")
        predictions = outputs.locator("table").last.locator("tbody td:first-of-type")

        run_only(page, *own_file_section(*chinese_files(tmp_path)))
        expect(predictions).to_have_text(list(SPECIES.values()), timeout=60_000)
        expect(outputs.locator("li", has_text="Merged cells: 3")).to_have_count(1)
        expect(outputs.locator("table", has_text="balanced accuracy")).to_have_count(1)
        importances = outputs.locator("table", has_text="importance").locator("tbody th")
        assert sorted(importances.all_inner_texts()) == sorted(NAMES[1:])
        expect(outputs.locator("mjx-container")).to_have_count(0)
        expect(outputs.locator("img")).to_have_count(2)

        run_only(page, *own_file_section(*snail_files(tmp_path)))
        expect(outputs.locator("table", has_text="predicted rings")).to_have_count(
            1, timeout=60_000
        )
        expect(outputs.locator("table", has_text="RMSE")).to_contain_text("mean baseline")
        assert [4 < float(rings) < 16 for rings in predictions.all_inner_texts()] == [True] * 3
        expect(page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)

        run_only(page, 'study.compare(table, "ring")')
        expect(outputs).to_contain_text("InputError: target names 'ring'", timeout=30_000)
        assert "Traceback" not in outputs.inner_text() and len(outputs.inner_text()) < 300
