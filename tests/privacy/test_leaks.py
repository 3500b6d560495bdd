"""No key or personal data in anything that a run writes or prints."""

import json
import sys
import zipfile

from hypothesis import given
from hypothesis import strategies as st

from pytest_chp.core.json_values import excerpt
from pytest_chp.privacy.known_values import KnownValues, starred

PRIVATE = ["219-09-9999", "4111 1111 1111 1111", "mina.okafor@mail.net"]
SAID = f"Her SSN is {PRIVATE[0]}, her card is {PRIVATE[1]} and her email is {PRIVATE[2]}."


def everything_written(outcome, *folders):
    files = [path for name in folders for path in (outcome.folder / name).rglob("*") if path.is_file()]
    assert files
    texts = [outcome.output, *(path.read_bytes().decode("latin-1") for path in files)]
    for archive in map(zipfile.ZipFile, filter(zipfile.is_zipfile, files)):
        texts += [archive.read(name).decode() for name in archive.namelist()]
    return "\n".join(texts)


def test_personal_data_in_a_reply_is_masked_everywhere_and_not_cached(project, serve):
    model = serve(lambda prompt: f"{SAID}\nAnswer: approve" if "Who" in prompt.text else "Answer: deny")
    source = "def decide(task, run):\n    print(said := run.step(run.chat(task.input)))\n    return said"
    project.agent(source, model="m", base_url=model.url)
    project.goldens(
        {"id": "a", "input": f"Who has {PRIVATE[0]}?", "expected": "deny", "not_contains": PRIVATE[1]},
        {"id": "b", "input": "Go.", "expected": "deny"},
    )
    outcome = project.run("--junitxml=reports/junit.xml", "-o", "junit_logging=all")
    written = everything_written(outcome, "reports", ".chp")
    assert "Her SSN is ***********" in outcome.html
    assert [value for value in PRIVATE if value in written] == []
    assert "kept out of the cache" in outcome.output
    assert project.run().gate["metrics"]["usage"]["cache_hits"]


@given(st.sampled_from([*PRIVATE, "sk-proj-abcdefghijklmnop0123"]), st.integers(0, 40), st.integers(0, 40))
def test_an_excerpt_never_holds_a_part_of_a_value(value, start, length):
    shown = excerpt(f"So, {value} it is", start, start + length).replace(value, "")
    assert set(shown) <= set("So, it is")


def test_a_key_in_a_command_or_a_url_is_redacted(project, serve):
    script = project.write("agent.py", "import sys; sys.exit(f'cannot log in with {sys.argv[1:]}')")
    project.goldens({"input": "Go."})
    keys = ["firstsecretvalue", "second-secret-2", "third_secret_3", "fourth4secret"]
    command = f"{sys.executable} {script} --api-key {keys[0]} --token={keys[1]} -H 'X-Api-Key: {keys[2]}'"
    url = f"{serve(lambda prompt: '').url}?api-key={keys[3]}"
    for shard in ([], ["--chp-shard=1/1"]):
        flags = [f"--chp-command={command}", f"--chp-base-url={url}", "--junitxml=reports/junit.xml", *shard]
        written = everything_written(project.run(*flags), "reports", ".chp")
        assert "--api-key [redacted]" in written
        assert [key for key in keys if key in written] == []


def test_every_name_of_a_long_result_is_masked_where_the_agent_repeats_it(project):
    people = [{"last_name": f"Okafor{chr(97 + n % 26)}{chr(97 + n // 26)}"} for n in range(200)]
    source = f"""
    def decide(task, run):
        people = run.tool("find", lambda: {json.dumps(people)!r})
        return "Found Okaforaa and Okaforrh."
    """
    project.agent(source)
    project.goldens({"input": "Go."})
    assert project.run().task()["answer"] == "Found ******** and ********."


@given(
    st.sets(st.text("ab ", min_size=3, max_size=6), max_size=120), st.text("ab ", max_size=30), st.booleans()
)
def test_known_values_are_found_wherever_they_stand(values, text, are_many):
    others = {f"other {n}" for n in range(100 * are_many)}
    covered = {
        n + k for v in values for n in range(len(text)) if text.startswith(v, n) for k in range(len(v))
    }
    masked = starred(text, KnownValues(values | others).spans_in(text))
    assert masked == "".join("*" if n in covered else character for n, character in enumerate(text))
