import os
import re
import shlex
import signal
import subprocess
import sys
import time
from urllib.parse import quote, unquote

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from small_course import code, contents, course, text

from course_tools import editions, lab, masters
from course_tools.cli import main
from course_tools.errors import CourseError
from course_tools.links import relink
from course_tools.writing import Site
from course_utils import locations

NAMES = [path.name for path in masters.master_paths()]


def start(folder):
    return main(["start", str(folder), "--no-launch"])


def test_the_student_edition(tmp_path):
    folder = tmp_path / "my course" / "é"
    assert start(folder) == 0
    for page in [*folder.glob("*.md"), folder / "00_welcome.ipynb"]:
        links = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
        assert all((folder / unquote(link)).exists() for link in links)
    assert sorted(path.name for path in folder.rglob("*.ipynb")) == ["00_welcome.ipynb", *NAMES]
    welcome = masters.read(folder / "00_welcome.ipynb").cells[0].source
    for master in masters.master_paths():
        assert f"]({quote(master.name)})" in welcome
        notebook = masters.read(folder / master.name)
        nbformat.validate(notebook)
        for cell in notebook.cells:
            assert not cell.get("outputs")
            assert not masters.tags(cell) & {"solution", "hint", "key"}
            assert masters.slide_type(cell) != "notes"
        stubs = [
            cell.source for cell in masters.read(master).cells if "exercise" in masters.tags(cell)
        ]
        assert set(stubs) <= {cell.source for cell in notebook.cells}


def test_start_adds_what_is_missing_and_changes_nothing(master, tmp_path):
    for name in "abc":
        master(text(f"# {name}"), name=name)
    start(work := tmp_path / "work")
    (work / "a.ipynb").write_bytes(b"my work, not even JSON \xff")
    (work / "b.ipynb").write_bytes(b"")
    (work / "notes.txt").write_text("mine")
    before = contents(work)
    (work / "c.ipynb").unlink()
    start(work)
    assert contents(work) == before


def test_an_interrupted_start_leaves_nothing_half_written(tmp_path, monkeypatch):
    def interrupt(file):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    assert start(tmp_path) == 1
    assert contents(tmp_path) == {}


def test_from_inside_the_working_folder_it_is_the_same_folder(tmp_path, monkeypatch, capsys):
    start(work := tmp_path / "my-course")
    (work / "project").mkdir()
    for place in [tmp_path, work, work / "project"]:
        monkeypatch.chdir(place)
        capsys.readouterr()
        assert course("start", "--no-launch") == course("update") == 0
        assert f"in {work.resolve()}: 0 added" in capsys.readouterr().out
    course("present", "--no-launch")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["my-course", "my-lectures"]


def test_other_options_go_to_jupyterlab(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(lab, "open_jupyterlab", lambda *arguments: calls.append(arguments))
    course("start", tmp_path, "--port", 9000, "--no-browser")
    assert calls == [(tmp_path, ["--port", "9000", "--no-browser"])]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[a](gone.ipynb#top) and [b](./here.md#x)", "a and [b](new%20place.md#x)"),
        ('[`a`](<gone too.ipynb> "title") <a href="gone">b</a>', "`a` b"),
        ("![a](here(1).md) [b](here.md)", "a [b](new%20place.md)"),
        (r"$E[Y](x)$, $a [b](c)$, \begin{align} [a](b) \end{align}", ""),
        ("    models[0](data)\n\n~~~\n[a](b)\n~~~", ""),
        ("![a](<here.md> 'b') 见[c](gone)", "![a](new%20place.md 'b') 见c"),
        (
            "![a](here.md?raw=true) <img src=here.md>",
            '![a](new%20place.md) <img src="new%20place.md">',
        ),
        (
            "[![a](here.md)](gone) [![b](gone)](https://c.d)",
            "![a](new%20place.md) [b](https://c.d)",
        ),
        (
            "[a][B] [c][] x[0][1]\n\n[b]: gone\n[c]: here.md",
            "a [c](new%20place.md) x[0][1]\n\n[b]: gone\n[c]: here.md",
        ),
        (
            "<a href=gone>a\nb</a> <a id=c href='here.md'>d</a>",
            'a\nb <a id=c href="new%20place.md">d</a>',
        ),
        (r"\$5 for [a](gone), or \$6", r"\$5 for a, or \$6"),
        ("<img width=9 src='here.md'>", '<img width=9 src="new%20place.md">'),
        ("`x[a](b)` [c](https://example.org) [d](#part)\n```\ny[0](z)\n```", ""),
    ],
)
def test_links_follow_their_files_or_become_text(before, after):
    assert relink(before, {"here.md": "new place.md"}.get) == (after or before)


def test_a_live_deck_starts_slides_at_headings_and_shows_an_exercise():
    cells = [text("# A"), text("#1 is b"), text("C\n---"), code("d = ...", "exercise")]
    live = editions.for_presenting(new_notebook(cells=cells))
    assert [cell.metadata.slideshow.slide_type for cell in live.cells] == ["slide", "", "slide", ""]
    assert "jupyter" not in live.cells[-1].metadata


@pytest.mark.parametrize("opening", ["## Bees", "Bees\n====", "```\n# a comment\n```\n# Bees"])
def test_the_title_is_the_first_heading(opening):
    assert masters.title(new_notebook(cells=[text(opening), text("# Wasps")])) == "Bees"


def test_a_file_that_a_lesson_links_to_in_data_goes_with_it(master, tmp_path):
    master(text("# A\n\n[rows](../data/trees.csv) ![plot](../docs/images/study.png)"))
    start(work := tmp_path / "work")
    assert "[rows](data/trees.csv) ![plot](docs/" in (work / "13_new.ipynb").read_text("utf-8")
    assert list(contents(work / "data")) == ["trees.csv"]
    assert (work / "docs/images/study.png").exists()


@pytest.mark.parametrize(
    "content", [b"", b"{", b"[]", b'{"cells": [1]}', b'{"cells": []}', b"\xff"]
)
@pytest.mark.parametrize("command", ["refresh", "slides", "book", "start --no-launch"])
def test_a_damaged_master_is_named_in_one_line(master, monkeypatch, capsys, content, command):
    monkeypatch.chdir(locations.NOTEBOOKS.parent)
    monkeypatch.setattr(locations, "ROOT", locations.NOTEBOOKS.parent)
    master(name="bad").write_bytes(content)
    assert course(*command.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "bad.ipynb" in line


@pytest.mark.parametrize("problem", ["file", "under a file", "read-only", "masters"])
def test_an_unusable_folder_gives_one_line(tmp_path, capsys, problem):
    (tmp_path / "file").write_text("mine")
    (tmp_path / "read-only").mkdir(mode=0o555)
    if problem == "read-only" and sys.platform == "win32":
        pytest.skip("Windows has no read-only mode for folders")
    special = {"under a file": tmp_path / "file" / "x", "masters": masters.master_paths()[0].parent}
    folder = special.get(problem, tmp_path / problem)
    assert start(folder) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert folder.name in line
    assert (tmp_path / "file").read_text() == "mine"


def test_refresh_stores_outputs_from_this_python(tmp_path, monkeypatch):
    decoy = tmp_path / "kernels" / "python3"
    decoy.mkdir(parents=True)
    (decoy / "kernel.json").write_text('{"argv": ["no-such-python"], "language": "python"}')
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    path = tmp_path / "new.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell("import sys; print(sys.prefix)")]), path)
    assert main(["refresh", str(path)]) == 0
    assert masters.read(path).cells[0].outputs[0].text.strip() == sys.prefix


def test_a_failed_refresh_leaves_the_notebook_as_it_was(tmp_path, capsys):
    path = tmp_path / "broken.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell("1 + 1"), new_code_cell("1 / 0")]), path)
    before = contents(tmp_path)
    assert main(["refresh", str(path)]) == 1
    assert contents(tmp_path) == before
    assert "ZeroDivisionError" in capsys.readouterr().err
    assert main(["refresh", "99"]) == 1


def test_a_notebook_is_chosen_by_its_number(master):
    paths = [master(text("#"), name=name) for name in ["01_a", "04_b", "14_c", "40_d"]]
    assert masters.choose(["4", "04", "1", "14_c"], paths) == [paths[n] for n in (1, 1, 0, 2)]


def test_an_edit_saved_during_a_refresh_is_kept(master, capsys):
    path = master(code("with open('13_new.ipynb', 'a') as file: file.write(' ')"))
    before = path.read_bytes()
    assert course("refresh") == 1
    assert path.read_bytes() == before + b" "
    assert "Your edit is kept" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl+C to one process")
def test_ctrl_c_in_a_refresh_gives_one_line(master):
    path = master(code("import time; open('running', 'w'); time.sleep(300)"))
    # A job in the background starts with Ctrl+C ignored.
    script = "from signal import *; signal(SIGINT, default_int_handler)"
    words = [sys.executable, "-c", f"{script}; import course_tools.__main__", "refresh", path]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not path.with_name("running").exists():
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=60)[1]
    assert said == "course: Interrupted. 13_new.ipynb was left as it was.\n"


def test_the_command_line_imports_nothing_heavy():
    script = "import sys, course_tools.cli; print({'numpy', 'nbformat'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_users_own_copy_of_a_published_file_stays_theirs(tmp_path):
    (tmp_path / "ponds.csv").write_bytes(b"the original")
    Site(tmp_path, "slides").publish({"ponds.csv": b"the original"})
    with pytest.raises(CourseError, match="would be lost"):
        Site(tmp_path, "slides").publish({"ponds.csv": b"cut down for the class"})
    Site(tmp_path, "slides").publish({})
    assert (tmp_path / "ponds.csv").read_bytes() == b"the original"


@pytest.mark.parametrize("command", ["slides", "book", "export --repo a/b --out out"])
def test_nothing_is_built_where_it_would_be_handed_out(master, monkeypatch, capsys, command):
    path = master(text("# A"))
    monkeypatch.chdir(path.parent)
    assert course(*command.split()) == 1
    assert "among the master notebooks" in capsys.readouterr().err
    assert list(contents(path.parent)) == [path.name]


def test_a_folder_keeps_its_edition_and_the_advice_names_it(master, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    path = master(text("# A"))
    assert course("present", "my talks", "--no-launch") == start("work") == 0
    assert course("present", "work", "--no-launch") == start("my talks") == 1
    path.rename(path.with_name("renamed.ipynb"))
    course("update", "my talks")
    assert editions.LIVE_STYLES in masters.read(tmp_path / "my talks/renamed.ipynb").metadata
    master(text("# A, corrected"), name="renamed")
    course("present", "my talks", "--no-launch")
    assert course(*shlex.split(re.findall("`course (.+?)`", capsys.readouterr().out)[-1])) == 0
    assert "corrected" in (tmp_path / "my talks/renamed.ipynb").read_text("utf-8")
