import sys
from types import SimpleNamespace

from tests.support.refunds import AGENT, golden


def test_an_old_run_is_drawn_and_the_last_runs_files_stay(desk, chp, store, serve, monkeypatch):
    desk.goldens(golden("lazy-one", "decorative"))
    desk.run()
    (old,) = [run.info.id for run in store.runs()]
    desk.goldens(golden("a"))
    last = desk.run()
    before = last.gate, last.html
    sent = []
    monkeypatch.setitem(
        sys.modules, "pytest_chp.export.otlp", SimpleNamespace(send=lambda *a: sent.append(a))
    )
    desk.agent(AGENT, otlp_url=serve(None).url)
    outcome = chp("report", old)
    assert (outcome.status, "BLOCK" in outcome.output) == (0, True)
    assert "lazy-one" in (desk.folder / f"reports/{old}.html").read_text(encoding="utf-8")
    assert (last.gate, last.html) == before
    assert sent == []


def test_bad_input_is_refused(desk, chp):
    assert "holds no run" in chp("report").output
    desk.run()
    outcome = chp("report", "-o", "evals")
    assert (outcome.status, "cannot be written" in outcome.output) == (4, True)


def test_a_path_that_ends_in_a_slash_is_a_folder(project, chp):
    project.agent("def decide(task, run):\n    return 'yes'")
    project.goldens({"input": "Well?"})
    project.run()
    assert chp("report", "-o", "out/").status == 0
    assert [path.suffix for path in (project.folder / "out").iterdir()] == [".html"]
