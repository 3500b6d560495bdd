import runpy

from tests.support.docs import write_examples


def test_the_first_example_prints_what_it_says(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_examples("docs/ledgers.md", tmp_path)
    runpy.run_path("ledger_tour.py")
    lines = (tmp_path / "ledger_tour.py").read_text().splitlines()
    promised = [line.partition("  # ")[2] for line in lines if line.startswith("print")]
    assert capsys.readouterr().out.splitlines() == promised
