"""Each limit on files refuses in a process whose memory and CPU time are capped."""

import subprocess
import sys

import pytest

from pytest_chp.files.limits import MAX_FILE_BYTES, MAX_GOLDENS

pytest.importorskip("resource")

LOAD_EACH = """
import resource, sys
from pathlib import Path

resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

from pytest_chp.core.errors import SetupError
from pytest_chp.goldens.load import load_goldens

for path in Path(sys.argv[1]).iterdir():
    try:
        load_goldens([path])
    except SetupError as error:
        print(path.name, error.problem, flush=True)
"""
LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(5000))
FILES = {
    "sparse.jsonl": ("", "larger than 256 MiB"),
    "deep.json": ("[" * 10**6, "nested more than 64"),
    "deep.jsonl": ('{"a":' * 10**5, "nested more than 64"),
    "deep.yaml": ("[" * 10**6, "nested more than 64"),
    "deep.csv": ('input,facts\nq,"' + '{""a"":' * 10**5 + '"', "nested more than 64"),
    "dotted.csv": (f"input,facts{'.a' * 10**4}\nq,1", "nested more than 64"),
    "chain.yaml": (CHAIN, "nested more than 64"),
    "laughs.yaml": (LAUGHS, "aliases expand"),
    "texts.yaml": (f"a: &a {'x' * 10**6}\nb: [{'*a, ' * 10**4}]", "aliases expand"),
    "many.jsonl": ("{}\n" * (MAX_GOLDENS * 5), "more than 200,000 goldens"),
    "wide.csv": (",".join(["input", *map(str, range(10**5)), "99999"]), "duplicate column"),
}


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    for name, (text, _) in FILES.items():
        (folder / name).write_text(text)
    with (folder / "sparse.jsonl").open("wb") as file:
        file.truncate(MAX_FILE_BYTES * 4)
    done = subprocess.run([sys.executable, "-c", LOAD_EACH, folder], capture_output=True, text=True)
    (folder / "sparse.jsonl").unlink()
    assert done.returncode == 0, done.stdout + done.stderr
    return dict(line.split(" ", 1) for line in done.stdout.splitlines())


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit_is_refused(refusals, name):
    assert FILES[name][1] in refusals[name]
