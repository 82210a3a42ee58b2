"""New rows in a fitted model's codes, and new columns in a written file."""

import numpy as np
import pandas as pd
import pytest

from swarmsift.data import as_table, load_file
from swarmsift.data.schema import Schema
from swarmsift.data.spelling import write_number

NUMERIC = Schema.of(as_table(pd.DataFrame({"a": [True, False]})))


def test_categories_that_spell_numbers_serve_a_numeric_column():
    table = as_table(pd.DataFrame({"a": pd.Categorical(["TRUE", "False", None, "2.5"])}))
    assert np.array_equal(NUMERIC.recode(table).values[:, 0], [1, 0, np.nan, 2.5], equal_nan=True)


def test_the_word_among_numbers_is_the_one_that_is_named():
    with pytest.raises(ValueError, match="now has 'many'"):
        NUMERIC.recode(as_table(pd.DataFrame({"a": pd.Categorical(["1", "many", "2"])})))


def test_a_new_column_of_numbers_is_written_as_any_other(tmp_path):
    values = [0.1 + 0.2, -2.0, np.nan, 1e300, -1e-9, 2.0**53]
    (tmp_path / "in.csv").write_text("a,b\n" + "0.5,1.5\n" * len(values))
    load_file(tmp_path / "in.csv").write_beside_names(tmp_path / "out.csv", pd.DataFrame({"=p": values}))
    expected = ["'=p", *('""' if np.isnan(value) else write_number(value) for value in values)]
    assert (tmp_path / "out.csv").read_text().splitlines() == expected
