import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nvwrap.patches.changes import Change, patch

TOOLS = pytest.mark.parametrize("tool", [("git", "apply"), ("patch", "-p1", "--fuzz=0")], ids=["git", "patch"])
LINES = st.sampled_from([b"a\n", b"b\n", b"c\r\n", b"\n", b"\x83\x5c\n", b"-- a/x\n", b"\r", b"d", b"\\ e\n", b"f\n"])
CONTENTS = st.lists(LINES, max_size=30).map(b"".join)


def check(tool, root, named):
    changes = {root / name: Change(*change) for name, change in named.items()}
    for path, change in changes.items():
        if change.before is not None:
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(change.before)
    done = subprocess.run(tool, cwd=root, input=patch(root, changes), capture_output=True)
    assert done.returncode == 0, done
    assert {path: path.read_bytes() for path in root.rglob("*") if path.is_file()} == {
        path: change.after for path, change in changes.items()
    }


@TOOLS
def test_odd_files_and_names(tool, tmp_path):
    files = {
        "crlf.cu": (b"a\r\nb\r\n", b"a\r\nc\r\n"),
        "my dir/my file.cu": (b"a\nb", b"a\nc"),
        "計算/ядро.cu": ("表\n".encode("cp932"), "表示\n".encode("cp932")),
        'q"uo\\te\t.cu': (b"a", b"a\n"),
        "wide.cu": ("a\r\nb\r\n".encode("utf-16"), "a\r\nc\r\n".encode("utf-16")),
        "new folder/new.cuh": (None, b"x\n"),
        "an empty.cuh": (None, b""),
        "emptied.cuh": (b"x\n", b""),
    }
    check(tool, tmp_path, files)


@TOOLS
@settings(max_examples=60)
@given(before=CONTENTS, after=CONTENTS)
def test_any_change_applies(tool, tmp_path_factory, before, after):
    check(tool, tmp_path_factory.mktemp("patch"), {"a.cu": (before, after + b"z")})


@pytest.mark.parametrize("rows", [range(5000), [7] * 5000], ids=["distinct", "equal"])
def test_a_table_whose_every_row_changed_keeps_the_lines_between(tmp_path, rows):
    before, after = (b"".join(form % row for row in rows) for form in (b"V(%d),\n//\n", b"{%d},\n//\n"))
    check(("git", "apply"), tmp_path, {"t.cu": (before, after)})
    assert patch(tmp_path, {tmp_path / "t.cu": Change(before, after)}).count(b"\n //") == 5000


def test_distant_changes_are_separate_hunks(tmp_path):
    before = b"".join(b"%d\n" % number for number in range(1, 21))
    after = b"top\n" + before.replace(b"20\n", b"")
    assert patch(tmp_path, {tmp_path / "a": Change(before, after), tmp_path / "b": Change(b"x", b"x")}) == (
        b"--- a/a\n+++ b/a\n@@ -1,3 +1,4 @@\n+top\n 1\n 2\n 3\n@@ -17,4 +18,3 @@\n 17\n 18\n 19\n-20\n"
    )
