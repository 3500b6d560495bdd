import json
import shutil

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tests.log_import.support import call, files, goldens, log, reply, user, write_logs

texts = st.sampled_from(["", " ", "Hi", "null", "a: b\n- c", "{", "${HOME}"]) | st.text(max_size=8)
data = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)
ids = st.sampled_from(["a", "b", ""])
names = st.sampled_from(["get_order", "refund", "cancel order", " "])
messages = st.one_of(
    st.fixed_dictionaries({"role": st.sampled_from(["system", "user", "assistant"]), "content": texts}),
    st.fixed_dictionaries(
        {"type": st.just("function_call"), "call_id": ids, "name": names, "arguments": data}
    ),
    st.fixed_dictionaries({"role": st.just("tool"), "tool_call_id": ids, "content": data.map(json.dumps)}),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.lists(messages, min_size=1, max_size=7), min_size=1, max_size=3), st.sampled_from([0, 2, -1])
)
@example([[*reply("Hello"), *call("refund"), *call("refund")]], 0)
def test_whatever_is_written_loads(project, chp, runs, turn):
    shutil.rmtree(project.folder / "evals", ignore_errors=True)
    write_logs(project, log(user("Refund it."), reply("No."), reply("Sorry.")), *map(log, runs))
    outcome = chp("import", "logs.jsonl", *([f"--turn={turn}"] if turn else []))
    assert outcome.status in (0, 5), outcome.output
    if outcome.status == 0:
        assert len(goldens(project)) == len(files(project))
    else:
        assert not (project.folder / "evals").exists()


def test_a_golden_that_would_not_load_is_skipped_with_the_reason(project, chp):
    write_logs(project, log(call("get_order"), call("refund")))
    outcome = chp("import", "logs.jsonl")
    assert outcome.status == 5
    assert "it would not load as a golden: this golden has no input" in outcome.output
