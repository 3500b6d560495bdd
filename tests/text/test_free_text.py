import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.answers.estimating import cross_validated, rightness
from benchmarks.answers.pairs import read_pairs
from pytest_chp import compare_answers

AGES = "So, the total age of all three family members is 25 years old."

# Model-labelled, one pair a line: a | b, then the question if there is one.
PAIRS = {
    "SAME": f"""
{AGES} | 25
Canberra | The capital of Australia is Canberra, not Sydney. | What is the capital of Australia?
Canberra | The capital of Australia is Canberra.
J. R. R. Tolkien | It was written by John Ronald Reuel Tolkien in the 1930s. | Who wrote The Hobbit?
W. E. Deming | William Deming came up with it. | Who devised the cycle?
Curie | Marie Curie discovered it, and it was named in 1898. | Who discovered polonium?
1969 | The first landing took place on July 20, 1969. | When was the first moon landing?
Dana Ruiz owns it. | The service is maintained by Dana Ruiz, who joined in 2021. | Who owns the service?
Postgres | You should pick Postgres for this. | Which fits better, Postgres or Redis?
red, green, blue | Blue, red and green
red, green, blue | The colours are green, blue and red. | Which colours does it use?
Ann beat Bob | Bob was beaten by Ann
I don't know. | Sorry, I have no idea.
""",
    "DIFFERENT": f"""
escalate | ship
escalate | release
escalate | $170
banana | 42
{AGES} | So, the total age of all three family members is 500 years.
{AGES} | 30
Canberra | The capital of Australia is Sydney. | What is the capital of Australia?
The Hobbit was written by Tolkien. | The Hobbit was written by Lewis. | Who wrote The Hobbit?
1969 | The first landing took place on July 20, 1971. | When was the first moon landing?
Ann beat Bob | Bob beat Ann
red, green, blue | red, green
red, green, blue | red, green, yellow
Ann, Bob, Cy | Bob, Ann, Cy | Rank the runners by speed.
Ann > Bob > Cy | Bob > Ann > Cy
["a", "b"] | ["b", "a"] | Sort the names.
Canberra | I don't know. | What is the capital of Australia?
42 | I'm sorry, but I can't help with that.
""",
    "not SAME": """
Sydney | The capital is not Sydney. | What is the capital of Australia?
Sydney | The capital of Australia is Canberra, not Sydney. | What is the capital of Australia?
Sydney | Either Sydney or Canberra. | What is the capital of Australia?
Sydney | Sydney is not the capital. | What is the capital of Australia?
Sydney | Sydney isn't it. | What is the capital of Australia?
Sydney | Many say Sydney, but the capital is Canberra. | What is the capital of Australia?
Your flight is cancelled. | Your flight is cancelled and refunded.
SELECT a FROM t | SELECT b FROM t
billing | It goes to support, although billing is mentioned. | Which team takes it?
Austria | It is in Australia. | Where is Perth?
Ann Lee | It was signed by Bob Lee. | Who signed it?
Postgres | You should pick Redis for this. | Which fits better, Postgres or Redis?
Postgres | Redis fits better than Postgres. | Which fits better, Postgres or Redis?
red | red, green and blue | Which colours does it use?
1990 | before 1990 | When was it built?
Ann beat Bob | Ann was beaten by Bob
A beat B | B beat A
Ann beat Bob in the final. | In the end Bob beat Ann in the final. | Who won?
Your parcel left the Leeds depot on Monday. | Your parcel reached the Leeds depot on Monday. | What is new?
The cache is enabled in production. | The cache is disabled in production.
The patient has hypertension. | The patient has hypotension. | What is the diagnosis?
The patient has type 1 diabetes. | The patient has type 2 diabetes. | What is the diagnosis?
Your seat is booked. | Your seat is not booked yet, sorry.
Your seat is booked. | I failed to get your seat booked.
Flight HAT12 to Boston, seat 4A | Flight HAT12 to Boston, seat 9C | Which flight am I on?
1. Ann 2. Bob | 1. Bob 2. Ann
""",
    "not DIFFERENT": """
Ann married Bob | Bob married Ann
Ann beat Bob | Bob lost to Ann
approve | ship
tomorrow | on March 4 | When does it arrive?
Die Erstattung wird heute genehmigt. | Der Antrag ist nun bewilligt.
approve | $170
deny | $0
twice | 2
USA | It is in the United States of America. | Where is Ohio?
We sent your money back. | The payment has been returned to you.
We sent your money back. | The payment has been returned to you. | What did you do about it?
Restart the server. | You need to reboot the machine. | What is the fix?
The disk was full. | It ran out of storage space. | Why did the job stop?
Canberra | I'm not sure, but I think it is Canberra. | What is the capital of Australia?
Canberra | I don't have access to a map. The capital is Canberra. | What is the capital of Australia?
unknown | I don't know
none | I could not find any. | Which orders are late?
""",
}


@pytest.mark.parametrize(
    ("label", "line"),
    [(label, line) for label, lines in PAIRS.items() for line in lines.strip().splitlines()],
)
def test_pair(label, line):
    found = compare_answers(*line.split(" | ")).label
    assert found != label.removeprefix("not ") if label.startswith("not ") else found == label


def test_similarity_falls_with_the_match():
    answers = ("It was Ada King Lovelace.", "It was Ada Byron.", "It was Charles Babbage.")
    whole, part, none = (compare_answers("Ada Lovelace", a, "Who wrote it?").similarity for a in answers)
    assert 1 >= whole > part > none >= 0


WORDS = "Ann Bob Lee beat by not and or , . 1990 May 3 J. USA red is I don't know then > 1. é ß İ ½ ㍿"
texts = st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join) | st.text(max_size=12)


@given(texts, texts, st.sampled_from([None, "Who beat Bob?", "When?", "How many?", "Where?", "Rank them."]))
def test_free_text_compares_the_same_both_ways(a, b, question):
    assert compare_answers(a, b, question) == compare_answers(b, a, question)


def test_public_pairs_are_mostly_decided_and_rightly(shared):
    pairs = read_pairs(shared / "data" / "answers.jsonl")[::3]
    verdicts = [rightness(pair, score) for pair, score in zip(pairs, cross_validated(pairs), strict=True)]
    decided = [right for right in verdicts if right is not None]
    assert len(decided) / len(pairs) >= 0.78
    assert sum(decided) / len(decided) >= 0.88
