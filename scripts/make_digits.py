"""Write data/digits.csv: scikit-learn's handwritten twos, threes and fours, in black and white."""

from pathlib import Path

from sklearn.datasets import load_digits

from gmm_explorer.exports.writing import csv_bytes

NAMES = {2: "two", 3: "three", 4: "four"}
HALF_INKED = 8  # of the 16 dots that a pixel counts

digits = load_digits()
rows = [[*digits.feature_names, "class"]]
for pixels, digit in zip(digits.data, digits.target, strict=True):
    if digit in NAMES:
        rows.append([*(str(int(dots >= HALF_INKED)) for dots in pixels), NAMES[digit]])
(Path(__file__).parents[1] / "data" / "digits.csv").write_bytes(csv_bytes(rows))
