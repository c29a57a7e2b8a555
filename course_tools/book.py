"""`course book`: a static site from the notebooks, the docs and the docstrings."""

import base64
import html
import pkgutil
import re
import tempfile
from functools import partial
from itertools import groupby
from pathlib import Path
from posixpath import dirname, join, normpath
from typing import Any
from urllib.parse import quote, unquote

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_output
from sphinx.application import Sphinx
from sphinx.cmd.build import build_main

import course_utils
from course_tools import editions, glossary, masters, writing
from course_tools.errors import CourseError
from course_tools.hosting import Hosting
from course_tools.links import is_local, relink
from course_tools.slides import write_decks
from course_utils import locations

_PLUMBING = {"locations", "saving"}
_NO_SLIDERS = new_output("stream", text="Run this notebook in JupyterLab to move the sliders.")
_SETTINGS = {
    "project": "Is this model any good?",
    "html_title": "Is this model any good?",
    "author": "the course's contributors",
    "extensions": ["myst_nb", "sphinx.ext.autodoc", "sphinx-mathjax-offline", __name__],
    "html_theme": "sphinx_book_theme",
    "html_theme_options": {"use_download_button": False, "navbar_persistent": []},
    "html_context": {"default_mode": "auto"},
    "html_show_copyright": False,
    "html_domain_indices": False,
    "html_use_index": False,
    "html_copy_source": False,
    "html_static_path": [str(Path(__file__).with_name("templates") / "book.css")],
    "html_css_files": ["book.css"],
    "nb_execution_mode": "off",
    "nb_ipywidgets_js": {},
    "myst_enable_extensions": ["amsmath", "dollarmath", "linkify", "strikethrough", "tasklist"],
    "myst_heading_anchors": 3,
    "myst_linkify_fuzzy_links": False,
    "myst_dmath_double_inline": True,
    "suppress_warnings": ["myst.header", "myst.strikethrough"],
    "default_role": "code",
    "autodoc_member_order": "bysource",
    "autodoc_typehints": "none",
}


def build_book(out: Path, hosting: Hosting | None) -> None:
    """Write the site to `out`, and its decks to `out/slides`, from the stored outputs."""
    site = writing.Site(out, "book")
    with tempfile.TemporaryDirectory() as scratch:
        source, built = Path(scratch, "source"), Path(scratch, "html")
        for name, content in _sources(hosting).items():
            writing.create(source / name, content)
        if build_main(["-q", "-d", str(Path(scratch, "trees")), str(source), str(built)]):
            raise CourseError("The book was not written, because of the errors above.")
        # A picture that raw HTML names is not one that Sphinx copies.
        beside = {f"notebooks/{name}": content for name, content in masters.companions().items()}
        site.publish(beside | writing.read_folder(built))
    write_decks(out / "slides", [], None)
    print(f"Wrote the book. Open {out / 'index.html'} in a browser.")


def setup(app: Sphinx) -> None:
    """As an extension: have Sphinx look for `my plot.png`, and not `my%20plot.png`."""

    def unquote_pictures(_app: Sphinx, page: Any) -> None:
        for node in page.findall(lambda node: node.tagname == "image"):
            node["uri"] = unquote(node["uri"]) if is_local(node["uri"]) else node["uri"]

    app.connect("doctree-read", unquote_pictures, priority=100)


def _sources(hosting: Hosting | None) -> writing.Files:
    """Lay the sources out as in the checkout, so that their links to each other hold."""
    root = locations.ROOT
    lessons = {path.name: masters.read(path) for path in masters.master_paths()}
    files = {f"docs/{name}": text for name, text in writing.read_folder(root / "docs").items()}
    files |= {name: (root / name).read_bytes() for name in ["CHANGELOG.md", "data/README.md"]}
    files["index.md"] = _front_page(lessons).encode()
    pages = [name for name in files if name.endswith(".md")]
    files |= {f"notebooks/{name}": content for name, content in masters.companions().items()}
    present = {*files, *(f"notebooks/{name}" for name in lessons)}

    def place(page: str, path: str) -> str | None:
        return path if normpath(join(dirname(page), path)) in present else None

    table = files["docs/glossary.md"].decode()
    terms, files["docs/glossary.md"] = glossary.terms(table), glossary.as_entries(table).encode()
    for page in pages:
        files[page] = relink(files[page].decode(), partial(place, page)).encode()
    for name, lesson in lessons.items():
        for number, cell in enumerate(lesson.cells):
            if cell.cell_type == "markdown":
                # Sphinx reads pictures from files only, so pasted ones become files.
                for pasted, forms in cell.pop("attachments", {}).items():
                    picture = f"pasted/{Path(name).stem}_{number}_{Path(pasted).name}"
                    files[f"notebooks/{picture}"] = base64.b64decode(next(iter(forms.values())))
                    present.add(f"notebooks/{picture}")
                    for spelling in (pasted, quote(pasted)):
                        cell.source = cell.source.replace(f"attachment:{spelling}", quote(picture))
                cell.source = relink(cell.source, partial(place, f"notebooks/{name}"))
                cell.source = glossary.link_bold_terms(cell.source, terms)
        files[f"notebooks/{name}"] = masters.as_bytes(chapter(lesson, _ways_in(name, hosting)))
    settings = _SETTINGS | {"exclude_patterns": ["notebooks/**.md", "notebooks/**.rst"]}
    files["conf.py"] = "".join(f"{name} = {value!r}\n" for name, value in settings.items()).encode()
    return files | {"reference.rst": _reference().encode()}


def _front_page(lessons: dict[str, NotebookNode]) -> str:
    """Return the README, with its table of notebooks made from those that are here."""
    readme = (locations.ROOT / "README.md").read_text("utf-8")
    table = editions.contents(lessons, "notebooks/") + "\n"
    contents = {
        "The course": "notebooks/*",
        "Guides": "docs/*",
        "Reference": "reference\ndata/README\nCHANGELOG",
    }
    return re.sub(r"(?m)^\| notebook \|.*\n(\|.*\n)+", lambda _: table, readme) + "".join(
        f"\n```{{toctree}}\n:hidden:\n:glob:\n:caption: {caption}\n\n{pages}\n```\n"
        for caption, pages in contents.items()
    )


def _ways_in(name: str, hosting: Hosting | None) -> str:
    ways = {"Slides": f"../slides/{quote(Path(name).stem)}.html"}
    ways |= {f"Run on {place}": to for place, to in hosting.links(name).items()} if hosting else {}
    links = (f'<a href="{html.escape(to)}">{label}</a>' for label, to in ways.items())
    return f'<p class="ways-in">{" ".join(links)}</p>'


def _reference() -> str:
    page = "course_utils\n============\n"
    for module in pkgutil.iter_modules(course_utils.__path__):
        if not module.name.startswith("_") and module.name not in _PLUMBING:
            page += f"\n{module.name}\n{'-' * len(module.name)}\n"
            page += f"\n.. automodule:: course_utils.{module.name}\n   :members:\n"
    return page


def chapter(notebook: NotebookNode, ways_in: str) -> NotebookNode:
    """Drop the notes, keys and widgets, pass alt text on, and fold the answers, in place."""
    cells = [
        c
        for c in notebook.cells
        if masters.slide_type(c) != "notes" and "key" not in masters.tags(c)
    ]
    for cell in (cell for cell in cells if cell.cell_type == "code"):
        is_stub = "exercise" in masters.tags(cell)
        cell.outputs = [_NO_SLIDERS if masters.is_widget(out) else out for out in cell.outputs]
        cell.outputs = [] if is_stub else cell.outputs
        for figure in (out for out in cell.outputs if masters.alt_text(out)):
            figure.data.pop("text/html", None)  # the copy that JupyterLab is sent
        if alt := " ".join(filter(None, map(masters.alt_text, cell.outputs))):
            cell.metadata["mystnb"] = {"image": {"alt": alt, "width": "100%"}}
    notebook.cells = []
    for answer_tags, group in groupby(cells, lambda cell: masters.tags(cell) & masters.ANSWER_TAGS):
        run = list(group)
        if answer_tags:
            opening = f"<details><summary>Show the {min(answer_tags)}</summary>"
            run = [new_markdown_cell(opening), *run, new_markdown_cell("</details>")]
        notebook.cells += run
    notebook.cells.insert(1, new_markdown_cell(ways_in, id="ways-in"))
    if masters.title(notebook) == "Untitled":  # the contents list only pages with a heading
        notebook.cells.insert(0, new_markdown_cell("# Untitled"))
    return notebook
