import subprocess
import sys

import pytest

from pytest_chp.core.errors import SetupError
from pytest_chp.goldens.load import find_golden_files, load_goldens


def write(folder, *names, text=""):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return [folder / name for name in names]


def test_folders_are_searched_in_order_and_each_file_comes_once(tmp_path):
    files = write(tmp_path, "a/z.ndjson", "b.CSV", "c.yml")
    write(tmp_path, ".git/x.json", "~$b.xlsx", ".~lock.b.csv#", "c.yml~", "README.md", "chp.yaml")
    (tmp_path / "a/loop").symlink_to(tmp_path)
    assert find_golden_files([tmp_path, files[1]]) == files


@pytest.mark.parametrize("name", ["more.ods", "more.jsonl.gz", "more.csv.txt"])
def test_unreadable_data_is_not_skipped(tmp_path, name):
    write(tmp_path, "a.csv", name)
    with pytest.raises(SetupError, match=f"{name}: goldens cannot be read"):
        find_golden_files([tmp_path])


@pytest.mark.parametrize("name", ["missing", "."])
def test_finding_nothing_says_where_we_looked(tmp_path, name):
    with pytest.raises(SetupError) as caught:
        find_golden_files([tmp_path / name])
    assert str(tmp_path / name) in str(caught.value)


def test_a_duplicate_id_names_both_places(tmp_path):
    files = write(tmp_path, "a.csv", "b.csv", text="id,input\nx,Q")
    with pytest.raises(SetupError, match=r"b\.csv:2: duplicate id 'x', first used at .*a\.csv:2"):
        load_goldens(files)


def test_yaml_is_imported_only_for_a_yaml_file(tmp_path):
    write(tmp_path, "a.csv", text="input\nQ")
    program = (
        "import sys, pathlib, pytest_chp.config.load, pytest_chp.goldens.load as goldens;"
        "goldens.load_goldens([pathlib.Path('a.csv')]); print('yaml' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True) == "False\n"
