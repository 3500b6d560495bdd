import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_chp.report.diff import clip_pair, diff_words
from pytest_chp.report.display import clip


def marked(pieces):
    return [piece.text for piece in pieces if piece.changed]


@pytest.mark.parametrize(
    ("before", "after", "removed", "added"),
    [
        ("It is due.", "It is not due.", [], ["not"]),
        ("Total: $1,200.50 now", "Total: $1,300.50 now", ["1,200.50"], ["1,300.50"]),
        ("12 < 30", "12 >= 30", ["<"], [">="]),
        ("It is far above it", "It is well below it", ["far above"], ["well below"]),
        ("It does fit", "It doesn't fit", ["does"], ["doesn't"]),
        ("same", "same", [], []),
    ],
)
def test_only_the_changed_words_are_marked(before, after, removed, added):
    assert [marked(side) for side in diff_words(before, after, 100)] == [removed, added]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("ab 1.,\n'"), st.text("ab 1.,\n'"))
def test_the_pieces_spell_both_texts_and_a_difference_is_always_marked(before, after):
    old, new = diff_words(before, after, 10_000)
    assert ["".join(piece.text for piece in side) for side in (old, new)] == [before, after]
    assert bool(marked(old) or marked(new)) == (before != after)


@pytest.mark.parametrize("lead", [0, 30, 36, 44, 60, 5000])
def test_clipping_keeps_the_edit_in_view(lead):
    before, after = ("word " * lead + verb + " tail" * 5000 for verb in ("allowed", "refused"))
    before, after = clip_pair(before, after, 300)
    assert "allowed" in before
    assert "refused" in after
    assert len(before) < 400


def test_clipping_marks_no_word_that_did_not_change():
    before, after = ("word " * 900 + verb + " tail" * 900 for verb in ("is", "is not"))
    assert [marked(side) for side in diff_words(before, after, 300)] == [[], ["not"]]


def test_clipping_says_how_much_is_missing_and_never_lengthens():
    assert clip("a" * 500 + "b" * 500, 6) == "aaaa [... 994 characters clipped ...] bb"
    assert clip("a" * 12, 10) == "a" * 12
