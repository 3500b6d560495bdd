"""`python -m benchmarks.answers`, and the goals that it measures."""

import asyncio
import json
import threading

import pytest

from benchmarks.answers.__main__ import main
from benchmarks.answers.grading import grade, rates
from benchmarks.answers.pairs import read_pairs
from tests.support.judges import choosing


def test_public_pairs_are_seldom_graded_wrongly(shared):
    found = rates(asyncio.run(grade(read_pairs(shared / "data" / "answers.jsonl", "tuning"))))
    share = {name: count / total for name, (count, total) in found.items()}
    assert share["decided"] >= 0.5
    assert max(share["wrong accepted"], share["right rejected"]) <= 0.03


@pytest.fixture
def measure(tmp_path, monkeypatch, capsys):
    def run(server):
        pair = {"source": "s", "question": "Warum?", "a": "Es war zu spät.", "same": True}
        rows = (json.dumps({**pair, "id": str(n), "b": f"Die Frist {n} ist vorbei."}) for n in range(9))
        (path := tmp_path / "answers.jsonl").write_text("\n".join(rows))
        options = ["--part=all", "--sample=6", "--at-once=2", "--model=m", f"--base-url={server.url}"]
        monkeypatch.setattr("sys.argv", ["answers", str(path), *options])
        main()
        return " ".join(capsys.readouterr().out.split())

    return run


def test_a_sample_goes_to_the_model_concurrently(measure, serve):
    both = threading.Barrier(2, timeout=20)

    def agrees(material, options):
        both.wait()
        return "agrees", "Die Frist"

    output = measure(serve(choosing(agrees)))
    assert "put to the judge 6/6 100.0% 0/6 0.0%" in output
    assert output.endswith("14 calls")


def test_a_model_that_settles_nothing_is_no_measurement(measure, serve):
    with pytest.raises(SystemExit, match="settled no doubt"):
        measure(serve(lambda prompt: "Hello!"))
