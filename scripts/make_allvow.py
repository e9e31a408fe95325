"""Write data/allvow.csv from its seeded generator."""

from pathlib import Path

from gmm_explorer.examples.allvow import simulate
from gmm_explorer.exports.writing import csv_bytes

table = simulate()
rows = [[column.cell(row) for column in table.columns] for row in range(table.row_count)]
(Path(__file__).parents[1] / "data" / "allvow.csv").write_bytes(csv_bytes([table.names, *rows]))
