import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from sklearn.cluster import KMeans

import gmm_explorer as gx
from gmm_explorer.charts.base.marks import Bitmap
from gmm_explorer.charts.base.themes import rgb
from gmm_explorer.cli.commands import run
from gmm_explorer.examples.data_sets import EXAMPLES


@pytest.fixture
def photo(tmp_path):
    Image.fromarray(EXAMPLES["picture"].table().picture[::8, ::8]).save(tmp_path / "photo.png")
    return tmp_path / "photo.png"


def levels(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"))


def nearest_means(path, means):
    distances = np.square(levels(path)[:, :, None] - means).sum(axis=-1)
    return means.round()[distances.argmin(axis=-1)]


def test_the_window_recolours_at_each_step_then_exports_and_saves(launch, photo, tmp_path):
    user = launch().answer_dialogs_with(photo).click("Open")
    assert (user.session.config.algorithm, user.mixture.clusters) == ("kmeans", 6)
    for key in ("Right", "End"):
        original, recoloured = user.press(key).marks(Bitmap, user.window.views.picture)
        assert_array_equal(recoloured.image[..., :3], nearest_means(photo, user.mixture.means))
    assert original.bounds[1] < recoloured.bounds[0]
    darkest = user.mixture.means.sum(axis=1).argmin()
    ink = user.explorer.display.style.theme.cluster(darkest)
    assert_allclose(rgb(ink), user.mixture.means[darkest], atol=0.5)
    wanted = nearest_means(photo, user.mixture.means)
    user.window.save(tmp_path / "photo.gmmw")
    photo.unlink()
    again = launch(tmp_path / "photo.gmmw").answer_dialogs_with(tmp_path / "out.png")
    again.trigger("export_recoloured")
    assert_array_equal(levels(tmp_path / "out.png"), wanted)
    again.trigger("iris")
    assert not (again.window.views.picture.isVisible())
    assert not (again.action("copy_picture").isEnabled())
    assert again.window.attribution.isVisible()


def test_the_command_line_and_python_recolour_as_scikit_learn_does(photo, tmp_path):
    out, figure = tmp_path / "out.png", tmp_path / "run.gif"
    run(["fit", str(photo), "-k", "3", "--recoloured", str(out)])
    start, result = gx.fit(photo, 3, max_iter=0), gx.fit(photo, 3)
    peer = KMeans(3, init=start.means, n_init=1, tol=0).fit(levels(photo).reshape(-1, 3) * 1.0)
    assert_array_equal(levels(out).reshape(-1, 3), peer.cluster_centers_.round()[peer.labels_])
    assert_array_equal(result.recoloured(), levels(out))
    run(["fit", str(photo), "--max-iter", "2", "--figure", str(figure), "--panel", "picture"])
    with Image.open(figure) as animation:
        assert animation.n_frames == 3
    with pytest.raises(gx.InputError, match="iris is not a picture"):
        run(["fit", "iris", "--recoloured", str(out)])


def test_a_channel_that_is_not_fitted_takes_its_pixels_mean(photo):
    result = gx.fit(photo, 3, columns="blue,red", transform={"red": "sqrt"})
    given, made = levels(photo).reshape(-1, 3), result.recoloured().reshape(-1, 3)
    for k in range(3):
        own = given[result.labels == k].astype(float)
        mean = np.sqrt(own[:, 0]).mean() ** 2, *own[:, 1:].mean(axis=0)
        assert np.abs(made[result.labels == k] - mean).max() <= 0.5


def test_twelve_bits_of_grey_use_the_whole_range(tmp_path):
    Image.fromarray(np.array([[0, 2, 4093, 4095]], np.uint16)).save(tmp_path / "scan.png")
    assert gx.fit(tmp_path / "scan.png", 2).recoloured()[0, :, 0].tolist() == [0, 0, 255, 255]
