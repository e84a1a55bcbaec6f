from hypothesis import given
from hypothesis import strategies as st

from vfoa_ros.study.report.wording import shortened

WORDS = st.sampled_from(["the big wooden train ", "left", "right", " shelf", "1", "2", "a", "_"])


@given(st.sets(st.lists(WORDS, min_size=1, max_size=6).map("".join)), st.integers(4, 20))
def test_different_names_keep_different_labels(names, length):
    assert len(set(shortened(names, length).values())) == len(names)


def test_a_label_keeps_the_word_that_differs():
    names = [f"the train on the {side} shelf" for side in ("left", "top")]
    assert list(shortened(names).values()) == ["the t…left shelf", "the t…top shelf"]
