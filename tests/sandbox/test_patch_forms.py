import io
import tarfile

import pytest

from pytest_chp.core.diffs import read_diffs
from pytest_chp.sandbox.packing import pack
from pytest_chp.sandbox.patching import BadPatch, changes_made

BEFORE = "def a():\n    return 1\n\n\ndef b():\n    return 1\n"
AFTER = "def a():\n    return 1\n\n\ndef b():\n    return 2\n"
HEAD = "--- a/m.py\n+++ b/m.py\n"
BODY = " def b():\n-    return 1\n+    return 2\n"
DIFF = f"{HEAD}@@ -5,2 +5,2 @@\n{BODY}"


@pytest.fixture
def patched(tmp_path):
    (tmp_path / "tests").mkdir()
    (tmp_path / "link").symlink_to("tests")

    def apply(reply, before=BEFORE):
        (tmp_path / "m.py").write_bytes(before.encode())
        with tarfile.open(fileobj=io.BytesIO(pack(tmp_path))) as archive:
            return {
                path: file and file.text for path, file in changes_made(read_diffs(reply), archive).items()
            }

    return apply


@pytest.mark.parametrize(
    "reply",
    [
        DIFF,
        DIFF.rstrip().replace("\n", "\r\n"),
        f"The fix:\n- one line\n\n```diff\n{DIFF}```\n- It now returns 2.\n+ Nothing else.",
        f"The fix:\n\n{DIFF}\n- It now returns 2.\n",
        f"{DIFF}That is all.\n- Run the tests.",
        "1. Apply:\n   ```\n" + "".join(f"   {line}\n" for line in DIFF.splitlines()) + "   ```",
        f"```diff\n{HEAD}@@ -40,9 +40,17 @@\n{BODY}",
        f"```patch\n{HEAD}@@ ... @@\n\n{BODY}\n```",
        f"```diff\n{HEAD}{BODY}```",
        f"```diff\n{HEAD}@@ -5 +5 @@\n{BODY[1:]}```",
        f"{HEAD}@@ -6 +6 @@\n-    return 1\n+    return 2\n",
        f"diff --git a/m.py b/m.py\nindex 12ab..34cd 100644\n{DIFF}",
        f"diff --git a/m.py b/m.py\n@@ -5,2 +5,2 @@\n{BODY}",
        f"--- m.py.orig\t2024-01-01\n+++ ./m.py\t2024-01-02\n@@ -5,2 +5,2 @@\n{BODY}",
        "*** Begin Patch\n*** Update File: m.py\n@@ def b():\n"
        "-    return 1\n+    return 2\n*** End Patch\n- Done",
        f"```diff\n{DIFF.replace('return 2', 'return 3')}```\nNo, rather:\n```diff\n{DIFF}```",
    ],
)
def test_a_patch_as_models_write_it(patched, reply):
    assert patched(reply) == {"m.py": AFTER}


@pytest.mark.parametrize(
    ("reply", "changes"),
    [
        ("--- /dev/null\n+++ b/x/n.py\n@@ -0,0 +1,9 @@\n+n = 1\n", {"x/n.py": "n = 1\n"}),
        ("*** Add File: n.py\n+n = 1\n*** Delete File: m.py", {"n.py": "n = 1\n", "m.py": None}),
        ("--- a/m.py\n+++ /dev/null\n@@ -1,6 +0,0 @@\n-def a():\n", {"m.py": None}),
        ("diff --git a/m.py b/n.py\nrename from m.py\nrename to n.py\n", {"m.py": None, "n.py": BEFORE}),
        (f"diff --git a/e b/e\nnew file mode 100644\n{DIFF}", {"e": "", "m.py": AFTER}),
        ('--- /dev/null\n+++ "b/\\303\\251"\n@@ -0,0 +1 @@\n+x\n\\ No newline at end of file', {"é": "x"}),
        ("```diff\n--- /dev/null\n+++ b/a.md\n@@ -0,0 +1,2 @@\n+```\n+```\n```", {"a.md": "```\n```\n"}),
        (f"{HEAD}@@ -0,0 +1 @@\n+# x\n@@ -6 +7 @@\n-    return 1\n+    return 2", {"m.py": f"# x\n{AFTER}"}),
    ],
)
def test_other_changes(patched, reply, changes):
    assert patched(reply) == changes


def test_a_file_keeps_its_line_endings(patched):
    assert patched(DIFF, BEFORE.replace("\n", "\r\n")) == {"m.py": AFTER.replace("\n", "\r\n")}


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (DIFF.replace("def b", "def c"), "hunk 1 of m.py matches no lines"),
        (DIFF.replace("m.py", "other.py"), "other.py does not exist"),
        ("*** Add File: ../n.py\n+1", "outside"),
        ("*** Add File: /n.py\n+1", "outside"),
        ("*** Add File: link/n.py\n+1", "not a regular file"),
        ("*** Add File: tests\n+1", "not a regular file"),
        ("*** Add File: n\n+1\n*** Add File: n/n\n+1", "under a file"),
        ("diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@ -0,0 +1 @@\n+m.py", "link"),
        ("diff --git a/m.py b/m.py\nBinary files a/m.py and b/m.py differ", "binary"),
    ],
)
def test_a_bad_patch_is_refused(patched, reply, said):
    with pytest.raises(BadPatch, match=said):
        patched(reply)
