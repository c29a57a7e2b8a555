"""The copies of a master notebook that people work in. Each function edits its argument."""

import platform
import posixpath
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from urllib.parse import quote

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from course_tools import masters
from course_tools.links import relink
from course_tools.writing import Files
from course_utils import locations

Edition = Callable[[NotebookNode], NotebookNode]
WELCOME = "00_welcome.ipynb"
LIVE_STYLES = "@deathbeds/jupyterlab-fonts"  # JupyterLab's deck reads its type sizes from here

_GUIDES = ["glossary.md", "which-measure.md", "images/which-split.svg", "your-own-data.md"]
_LECTURE_HALL = {
    "--jp-content-font-size1": "22px",
    "--jp-code-font-size": "18px",
    "& .jp-InputPlaceholder, & .jp-InputPrompt, & .jp-OutputPrompt": {"display": "none"},
    "& .jp-WindowedPanel-outer::after": {"display": "none !important"},  # no scrolling past the end
    "& .jp-RenderedHTMLCommon table": {"font-size": "20px"},
    "& .jp-OutputArea img": {"width": "auto", "max-height": "56vh"},
    "& .jp-RenderedMarkdown img": {"max-height": "56vh", "object-fit": "contain"},
    "& .widget-slider, & .widget-label, & .widget-readout": {"font-size": "22px !important"},
}
# With anything less, JupyterLab fills in the rest, and the page opens with unsaved changes.
_AS_JUPYTER_SAVES = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {
        "codemirror_mode": {"name": "ipython", "version": 3},
        "file_extension": ".py",
        "mimetype": "text/x-python",
        "name": "python",
        "nbconvert_exporter": "python",
        "pygments_lexer": "ipython3",
        "version": platform.python_version(),
    },
}
_WELCOME_TEXT = """\
# Is this model any good?

Take the notebooks in order. Each runs on its own: press **Shift+Enter** to run a cell.

{contents}

In an exercise, `check("name", answer)` tells you how you did, `hint("name")`
nudges you, and `solution("name")` shows the worked answer.

**When you reopen a notebook, run its cells again** (*Run*, *Run All Cells*). Your answers are
saved, but Python has forgotten them. Until then a slider says "model not found", and `check` is
not defined.

{upkeep}

To look things up, there is a [glossary](glossary.md), [the course on one page](which-measure.md),
and the rules for [your own data](your-own-data.md).
"""


def for_students(notebook: NotebookNode) -> NotebookNode:
    """Remove the solutions, hints, keys, speaker notes and outputs."""
    notebook.metadata.pop(masters.REFRESHED, None)
    notebook.metadata.pop("widgets", None)
    notebook.cells = [
        cell
        for cell in notebook.cells
        if not masters.tags(cell) & masters.ANSWER_TAGS and masters.slide_type(cell) != "notes"
    ]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    return notebook


def for_presenting(notebook: NotebookNode) -> NotebookNode:
    """Fold the code that the slides do not show, give sliders a slide, and drop the exercises."""
    styles = {":root": {"body[data-jp-deck-mode='presenting'] &": _LECTURE_HALL}}
    notebook.metadata[LIVE_STYLES] = {"styles": styles}
    for cell in notebook.cells:
        cell.metadata["slideshow"] = {"slide_type": masters.slide_type(cell)}
        if cell.cell_type == "code" and not masters.tags(cell) & {masters.SHOW_CODE, "exercise"}:
            cell.metadata["jupyter"] = {"source_hidden": True}
    for before, cell in pairwise(notebook.cells):
        if any(map(masters.is_widget, cell.get("outputs", []))):
            is_prompt = before.cell_type == "markdown" and masters.slide_type(before) == "skip"
            cell.metadata["slideshow"] = {"slide_type": ""}
            (before if is_prompt else cell).metadata["slideshow"] = {"slide_type": "slide"}
            if is_prompt and not masters.is_heading(before):
                before.source = "### Try it\n\n" + before.source.removeprefix("**Try it.** ")
    for_students(notebook)
    # The deck starts at the selected cell, and shows a blank page if that one is skipped.
    while len(notebook.cells) > 1 and masters.slide_type(notebook.cells[-1]) == "skip":
        notebook.cells.pop()
    return notebook


def course_in(edition: Edition) -> tuple[dict[str, NotebookNode], Files]:
    """Return the lessons and the files that go beside them, with links that hold in one folder."""
    lessons = {path.name: edition(masters.read(path)) for path in masters.master_paths()}
    files = masters.companions()
    places = {f"notebooks/{name}": name for name in [*lessons, *files]}
    places |= {f"docs/{guide}": posixpath.basename(guide) for guide in _GUIDES}

    def place(home: str, path: str) -> str | None:
        name = posixpath.normpath(f"{home}/{path}")
        if home == "notebooks" and name not in places and (linked := masters.linked_file(name)):
            files.update(linked)
            return name
        return places.get(name)

    for cell in (c for notebook in lessons.values() for c in notebook.cells):
        if cell.cell_type == "markdown":
            cell.source = relink(cell.source, partial(place, "notebooks"))
    for guide in _GUIDES:
        text = (locations.ROOT / "docs" / guide).read_text("utf-8")
        files.setdefault(posixpath.basename(guide), relink(text, partial(place, "docs")).encode())
    return lessons, files


def contents(lessons: dict[str, NotebookNode], folder: str = "") -> str:
    """Return a table of the lessons, with links to them in `folder`."""
    rows = (
        [f"[{masters.title(lesson)}]({folder}{quote(name)})", masters.question(lesson)]
        for name, lesson in lessons.items()
    )
    lines = (" | ".join(text.replace("|", r"\|") for text in row) for row in rows)
    return "| notebook | the question |\n|:--|:--|\n" + "\n".join(f"| {line} |" for line in lines)


def welcome(lessons: dict[str, NotebookNode], upkeep: str) -> NotebookNode:
    """Return the first page of a folder. `upkeep` says how corrections arrive."""
    text = _WELCOME_TEXT.format(contents=contents(lessons), upkeep=upkeep)
    return new_notebook(cells=[new_markdown_cell(text, id="welcome")], metadata=_AS_JUPYTER_SAVES)
