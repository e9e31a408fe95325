import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from gmm_explorer.core.errors import InputError
from gmm_explorer.tables.readers.formats import read_table
from gmm_explorer.tables.table import ReadOptions

COLOURS = np.array([[[200, 30, 40], [20, 180, 60]], [[30, 50, 220], [240, 230, 90]]], np.uint8)
BLOCKS = COLOURS.repeat(16, axis=0).repeat(32, axis=1)


def read(image, path, **options):
    image.save(path, **options)
    return read_table(path, ReadOptions())


def cells(table):
    return np.column_stack([column.numbers for column in table.columns])


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_a_png_gives_a_row_for_each_pixel(tmp_path, mode):
    image = Image.fromarray(BLOCKS).convert(mode, palette=Image.Palette.ADAPTIVE)
    table = read(image, tmp_path / "a.PNG")
    assert (table.names, table.notes) == (("red", "green", "blue"), ())
    assert_array_equal(cells(table), BLOCKS.reshape(-1, 3))


@pytest.mark.parametrize("mode", ["RGB", "CMYK"])
def test_a_jpeg_is_turned_as_its_camera_says(tmp_path, mode):
    exif = Image.Exif()
    exif[0x0112] = 6  # a quarter turn clockwise
    image = Image.fromarray(BLOCKS).convert(mode)
    table = read(image, tmp_path / "a.jpg", exif=exif, quality=100, subsampling=0)
    assert_allclose(table.picture.astype(int), np.rot90(BLOCKS, -1), atol=3)


@pytest.mark.parametrize(
    "levels",
    [
        np.array([[0, 90, 255]], np.uint8),
        np.array([[0, 300, 65_535]], np.uint16),
        np.array([[[7] * 3, [90] * 3]], np.uint8),
        np.array([[[7, 255], [90, 255]]], np.uint8),
    ],
)
def test_grey_is_one_column(tmp_path, levels):
    table = read(Image.fromarray(levels), tmp_path / "a.png")
    assert table.names == ("grey",)
    assert_array_equal(cells(table)[:, 0], np.atleast_3d(levels)[0, :, 0])


def test_transparent_parts_are_laid_on_white(tmp_path):
    levels = np.array([[[255, 0, 0, 255], [255, 0, 0, 51], [9, 9, 9, 0]]], np.uint8)
    table = read(Image.fromarray(levels), tmp_path / "a.png")
    assert cells(table).tolist() == [[255, 0, 0], [255, 204, 204], [255, 255, 255]]
    assert "on white" in table.notes[0]


def test_what_cannot_be_read_is_refused_plainly(tmp_path):
    Image.new("1", (5000, 4001)).save(tmp_path / "huge.png")
    Image.new("RGB", (9, 9), "red").save(tmp_path / "plain.png")
    Image.fromarray(BLOCKS).save(tmp_path / "other.gif")
    (tmp_path / "text.jpg").write_text("a,b\n1,2\n")
    for name in ("cut.png", "cut.jpg"):
        Image.effect_noise((200, 200), 50).save(path := tmp_path / name)
        path.write_bytes(path.read_bytes()[:5000])
    causes = {
        "huge.png": "5,000 × 4,001 pixels; the limit is 20 megapixels",
        "plain.png": "the same colour",
        "other.gif": "save it as .png",
        "text.jpg": "neither a PNG nor a JPEG",
        "cut.png": "damaged or cut off",
        "cut.jpg": "damaged or cut off",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"Cannot read {name}: .*{cause}"):
            read_table(tmp_path / name, ReadOptions())
