import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_chp.text.sentences import split_sentences


def texts(source):
    return [sentence.text for sentence in split_sentences(source)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["It costs $3.50.", "$2 is left.", "12 remain!", "is that all?", "yes"],
        ["Mr. Lee came at 9 a.m. on Jan. 5, e.g. by bus.", "He left at 5 p.m.", "Then it rained."],
        ["J. K. Smith joined the U.S. Army.", "Ann T. stayed."],
        ["We pick option B.", "Bob agrees."],
        ["See https://example.com/a.b?c=1.", "It is 3 lbs. in all."],
        ["Half is <<3*.5=1.5>>1.5.", "Well... maybe more."],
        ['He said "stop."', "**It is late.**", "(It was due.)", "Fine."],
        ['The note says "Late. Very late" in red.', '"Why?" she asked.'],
        ["5! = 120 and a ? b holds.", "Run `a. b` now."],
        ["The answer is no.", "5 are missing from order No. 7."],
        ['{"note": "Late. Damaged.", "age": 45}'],
        ["-5 is below zero."],
        ["18."],
        ["It has [7. material] [4. shape] (2. size).", "That is wrong [see 3].", "So is (4)."],
    ],
)
def test_splits_only_at_sentence_ends(sentences):
    assert texts(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    "marker",
    [
        "1. ",
        "(2) ",
        "3) ",
        "- ",
        "  * ",
        "• ",
        "> ",
        "### ",
        "Step 3: ",
        "**Step 3:** ",
        "- **Step 3**: ",
        "- [x] ",
    ],
)
def test_markers_lie_outside(marker):
    assert texts(f"{marker}It is late.\r\n{marker}-4 is less.") == ["It is late.", "-4 is less."]


def test_markers_within_a_line_lie_outside():
    assert texts("1. It is late. 2. It is worn. Step 3: Stop.") == ["It is late.", "It is worn.", "Stop."]


def test_splits_at_wide_stops():
    assert texts("订单已过期。不能退款！") == ["订单已过期。", "不能退款！"]


def test_drops_pieces_without_words():
    assert texts("---\n|--|--|\n$$\nStep 1:\n") == []


@given(st.text(alphabet='aB1 .!?"`*-()\n。<>:', max_size=80) | st.text())
def test_ranges_are_ordered_slices(source):
    position = 0
    for sentence in split_sentences(source):
        assert position <= sentence.start < sentence.end
        assert sentence.text == source[sentence.start : sentence.end] == sentence.text.strip()
        assert len(sentence.text.splitlines()) == 1
        position = sentence.end


@pytest.mark.parametrize("unit", [".", " ", '"', "<", "*", "- ", "> ", "!)"])
def test_long_runs_end(unit):
    assert texts(unit * 100_000) == []
