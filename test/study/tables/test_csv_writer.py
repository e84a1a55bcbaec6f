import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from vfoa_ros.study.tables.csv_writer import write_table


@given(st.lists(st.floats(-1e7, 1e7) | st.sampled_from([np.nan, -0.3, -1e-9, 0.9999999, 1e-6])))
def test_numbers_read_back_rounded_to_six_decimals(tmp_path_factory, numbers):
    path = tmp_path_factory.getbasetemp() / "numbers.csv"
    write_table(pd.DataFrame({"name": "é", "value": np.array(numbers, dtype=float)}), path)
    cells = [line.split(",")[1] for line in path.read_text("utf-8").splitlines()[1:]]
    assert "-0.0" not in cells
    np.testing.assert_array_equal([float(cell or "nan") for cell in cells], np.round(numbers, 6))
