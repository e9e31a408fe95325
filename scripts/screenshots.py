"""Make every picture in screenshots/ from the real window.

xvfb-run -s "-screen 0 1600x1000x24" .venv/bin/python -m scripts.screenshots
"""

import io
import os
import tempfile

import numpy as np
import pandas as pd
from PIL import Image
from PySide6.QtCore import QBuffer, QPoint
from sklearn.datasets import load_wine

import gmm_explorer as gx
from tests.gui.user import User, wait_until
from tests.support import ROOT

FOLDER = ROOT / "screenshots"


def launch(*arguments, **options):
    os.environ["XDG_CONFIG_HOME"] = os.environ["GMM_EXPLORER_HOME"] = tempfile.mkdtemp()
    window = gx.explore(*arguments, block=False, **options)
    window.resize(1280, 800)
    window.activateWindow()
    wait_until(window.isActiveWindow)
    return User(window).settle()


def picture(user):
    buffer = QBuffer()
    user.settle().window.grab().save(buffer, "PNG")
    return Image.open(io.BytesIO(buffer.data().data())).convert("RGB")


def save(user, name):
    picture(user).save(FOLDER / f"{name}.png", optimize=True)
    user.window.close()


def animation():
    user, frames = launch("allvow", algorithm="em", seed=2), []
    for steps in [0] + [1] * 24 + [3] * 8:
        user.explorer.playback.step(steps)
        frames.append(picture(user))
    frames.append(picture(user.press("End")))
    user.window.close()
    sheet = Image.new("RGB", (frames[0].width, 2 * frames[0].height))
    sheet.paste(frames[3])
    sheet.paste(frames[-1], (0, frames[0].height))
    palette = sheet.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1)
    frames = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
    durations = [1200] + [180] * (len(frames) - 2) + [2500]
    frames[0].save(
        FOLDER / "run.gif", save_all=True, append_images=frames[1:], duration=durations, loop=0
    )


def untidy_customers():
    rng = np.random.default_rng(4)
    centres = np.array([[28, 10.0], [45, 11.6], [63, 10.3]]).repeat(170, axis=0)
    rows = np.vstack(
        [centres + rng.normal(0, [4, 0.25], (510, 2)), rng.uniform([16, 8.5], [85, 13], (60, 2))]
    )
    rows[rng.random(rows.shape) < 0.05] = np.nan
    frame = pd.DataFrame({"age": rows[:, 0].round(), "income": np.exp(rows[:, 1]).round(-2)})
    return frame.dropna(how="all")


def main():
    user = launch(untidy_customers(), transform={"income": "log"}).press("End")
    save(user, "real-data")
    animation()
    user = launch("old_faithful", algorithm="em").press("5", "Right", "Right", "Right")
    user.hover(user.spot(user.mixture.means[1]))
    save(user.hover(user.spot([2.9, 63]) + QPoint(1, 0)), "window")
    user = launch("allvow").press("End").press("Ctrl+T").press("Ctrl+B")
    save(user.click_cell(user.window.views.runs.table, 0, 0), "runs")
    save(launch().scene("lab", 10).press("B"), "known-classes")
    user = launch().scene("chapter", 9).press("F11", *["Right"] * 7)
    between = user.session.dataset.points.values
    user.window.showNormal()
    user.window.resize(1280, 720)
    user.settle().click_at(between[:, np.hypot(*(between.T - [1.2, 1]).T).argmin()])
    save(user.hover(QPoint(3, 3)), "presentation")
    save(launch().scene("chapter", 4).press("End").trigger("leave_lesson"), "side-by-side")

    user = launch(load_wine(as_frame=True).data, 3).press("End", "Esc").open("profiles")
    for k, name in enumerate(["light", "rich", "dark"]):
        user.explorer.editor.name_cluster(k, name)
    save(user, "clusters")
    user = launch("penguins", algorithm="em", init="best").press("End", "Esc").open("rows")
    corners = user.window.scatter.area().to_data(np.array([[0, 0], [170, 0], [170, 330], [0, 330]]))
    save(user.lasso(corners * 0.98), "rows")
    # Last, since the theme is remembered.
    user = launch("penguins", algorithm="em").trigger("theme_dark").press("Esc").open("choose_k")
    save(user.click("Compare").click_cell(user.window.views.choose_k.table, 0, 0), "choose-k")


if __name__ == "__main__":
    main()
