import pytest
from sample import distinct


@pytest.mark.parametrize("data", [b"abc", b""])
def test_distinct(data):
    assert len(distinct(data)) <= 4
