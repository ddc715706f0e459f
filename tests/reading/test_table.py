from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mcgurk.reading import table


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2) | st.just(99)), max_size=40))
def test_combinations_are_numbered_as_they_appear(pairs):
    distinct = list(dict.fromkeys(pairs))
    with patch.object(table, "_ROWS_AT_ONCE", 3):
        numbers, firsts = table.combinations(*np.array(pairs, np.intp).reshape(-1, 2).T)
    assert numbers.tolist() == list(map(distinct.index, pairs))
    assert firsts.tolist() == list(map(pairs.index, distinct))


@given(st.lists(st.text("a '=\r\n\t\u200bé", max_size=3), max_size=4))
def test_a_column_is_tidied_as_its_cells_are(cells):
    assert table.Column.of(cells).tidied().texts().tolist() == list(map(table.tidy, cells))
