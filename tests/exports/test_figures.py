from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.text import Text
from PIL import Image

import gmm_explorer as gx
from gmm_explorer.api.request import Request
from gmm_explorer.charts.base.themes import LIGHT, rgb
from gmm_explorer.charts.figures import PANELS
from gmm_explorer.charts.figures.house_style import _fonts_for, house_style
from gmm_explorer.charts.figures.sheet import Sheet
from gmm_explorer.charts.runs.run_drawings import RunDrawings, Setting
from gmm_explorer.charts.text.wording import status
from gmm_explorer.cli import main
from gmm_explorer.core.progress import Cancelled, Monitor
from gmm_explorer.exports.figures import FigureOptions, frame_iterations, write_figure


def figure(path, *options, data="old_faithful"):
    assert (
        main(["fit", str(data), "-k", "2", "--init", "points", "--figure", str(path), *options])
        == 0
    )
    return path


@pytest.mark.parametrize(
    "panel", [panel for panel in PANELS if panel not in ("picture", "probabilities")]
)
def test_png_at_the_chosen_resolution(tmp_path, panel):
    with Image.open(figure(tmp_path / "plot.png", "--panel", panel, "--dpi", "80")) as image:
        assert image.width == (960 if panel == "all" else 600)
        colours = {colour for _, colour in image.convert("RGB").getcolors(2**24)}
    assert rgb(LIGHT.accent if panel == "curve" else LIGHT.cluster(1)) in colours


def test_svg_has_real_text_and_curves_and_names_stay_text(tmp_path, faithful):
    names = ["$cost_{x$ <3", "a & b"]
    rows = [",".join(map(str, row)) for row in [names, *faithful.tolist()]]
    (tmp_path / "data.csv").write_text("\n".join(rows))
    svg = ElementTree.parse(
        figure(tmp_path / "plot.svg", "--panel", "scatter", data=tmp_path / "data.csv")
    )
    assert set(names) <= {text.text for text in svg.iterfind(".//{*}text")}
    outlines = [
        path for path in svg.iterfind(".//{*}path") if LIGHT.outline(0) in path.get("style", "")
    ]
    assert len(outlines) == 1
    assert len(svg.findall(".//{*}image")) == 1


def test_pdf_embeds_its_font(tmp_path):
    content = figure(tmp_path / "plot.pdf").read_bytes()
    assert content.startswith(b"%PDF")
    assert b"/FontFile2" in content


def test_gif_has_a_frame_for_each_iteration(tmp_path):
    path = figure(tmp_path / "run.gif", "--algorithm", "kmeans", "--columns", "waiting")
    result = gx.fit("old_faithful", 2, init="points", algorithm="kmeans", columns="waiting")
    with Image.open(path) as animation:
        assert animation.n_frames == result.iterations + 1


def test_a_long_run_is_thinned_but_keeps_its_beginning_and_end():
    frames = frame_iterations(10_000)
    assert (frames[:4], frames[-1]) == ([0, 1, 2, 3], 10_000)
    assert len(frames) <= 60


def test_a_cancelled_animation_leaves_no_file(tmp_path):
    class Impatient(Monitor):
        def check(self):
            if self.fraction:
                raise Cancelled

    request = Request("old_faithful", init="points")
    outcome = request.fit(request.source())
    with Impatient().watching(), pytest.raises(Cancelled):
        write_figure(outcome, FigureOptions("curve"), tmp_path / "run.gif")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["plot.png", "run.gif"])
def test_the_users_settings_change_nothing(tmp_path, name):
    options = ("--dpi", "50", "--max-iter", "1")
    usual = figure(tmp_path / name, *options).read_bytes()
    own = {"image.origin": "lower", "text.usetex": True, "savefig.bbox": "tight", "axes.grid": True}
    with matplotlib.rc_context(own):
        assert figure(tmp_path / name, *options).read_bytes() == usual
        assert matplotlib.rcParams["image.origin"] == "lower"


@pytest.mark.parametrize("names", [("身長", "体重"), ("时间", "长度"), ("กขค", "งจฉ")])
def test_names_in_other_scripts_are_drawn(tmp_path, faithful, names):
    if not _fonts_for(frozenset("".join(names))):
        pytest.skip("the system has no font for these")
    pictures = set()
    for name in names:  # boxes would look alike
        rows = "\n".join([name, *map(str, faithful[:, 0])])
        (data := tmp_path / "data.csv").write_text(rows, encoding="utf-8")
        pictures.add(figure(tmp_path / "plot.png", "--dpi", "50", data=data).read_bytes())
    assert len(pictures) == 2


def test_a_figure_has_the_chosen_size_and_no_footer(tmp_path):
    with Image.open(figure(tmp_path / "a.png", "--size", "8.89x7.62cm", "--dpi", "100")) as image:
        assert image.size == (350, 300)
    assert "Converged" not in figure(tmp_path / "a.svg").read_text()
    assert main(["fit", "iris", "--figure", str(tmp_path / "b.png"), "--size", "8x6"]) == 1


def test_half_steps_double_the_frames(tmp_path):
    path = figure(tmp_path / "run.gif", "--max-iter", "2", "--half-steps", "--dpi", "50")
    with Image.open(path) as animation:
        assert animation.n_frames == 5


@pytest.mark.parametrize("panel", ["scatter", "curve", "attribution"])
def test_no_caption_is_cut(faithful, panel):
    request = Request(faithful * 1e30, 2, init="points")
    outcome = request.fit(request.source())
    with house_style([]):
        drawings = [RunDrawings(outcome, Setting()).of(panel, outcome.snapshot())]
        sheet = Sheet(drawings, (7.5, 4), 100, status(outcome.snapshot()))
        sheet.show(drawings, status(outcome.snapshot()))
        sheet.figure.draw_without_rendering()
        (caption,) = sheet.figure.findobj(lambda a: isinstance(a, Text) and "gain" in a.get_text())
        box = caption.get_window_extent()
        assert all(sheet.figure.bbox.contains(*corner) for corner in box.corners())
        assert not any(box.overlaps(axes.get_tightbbox()) for axes in sheet.figure.axes)
