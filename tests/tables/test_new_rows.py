import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import gmm_explorer as gx
from gmm_explorer.tables.new_rows import rows_for
from gmm_explorer.tables.readers.matrices import from_memory
from gmm_explorer.tables.spec import DataSpec


def test_a_row_outside_a_transforms_domain_is_left_out_with_a_warning():
    table = from_memory(pd.DataFrame({"x": [1, None, 3, 4, 5], "y": [8, None, -7, None, 0]}))
    fitted = pd.DataFrame({"x": [1.5, 2.2, 4.1, 3.3], "y": [8.1, 2.5, 3.2, 7.7]})
    rows = rows_for(table, gx.fit(fitted, 1, transform={"y": "log"}).model, DataSpec())
    assert rows.used.tolist() == [True, False, False, True, False]
    assert_allclose(rows.values, [[1, 4], [np.log(8), np.nan]])
    assert_allclose(rows.log_jacobians, [-np.log(8), 0])
    assert "not defined for 2 values, such as -7" in rows.warnings[0]
    assert "No cluster for 3 rows" in rows.warnings[1]
