"""`course book`: a static site from the notebooks, the docs and the docstrings."""

import base64
import html
import pkgutil
import re
import tempfile
from functools import partial
from itertools import chain, groupby, repeat
from pathlib import Path
from posixpath import dirname, join, normpath
from typing import Any
from urllib.parse import quote, unquote

from myst_parser.mdit_to_docutils.base import default_slugify
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from sphinx.application import Sphinx
from sphinx.cmd.build import build_main

import course_utils
from course_tools import editions, glossary, masters, rendering, writing
from course_tools.errors import CourseError
from course_tools.hosting import Hosting
from course_tools.links import is_local, relink
from course_tools.slides import write_decks
from course_utils import locations

_PLUMBING = {"locations", "saving"}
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
    "myst_enable_extensions": ["linkify", "strikethrough", "tasklist"],
    "myst_disable_syntax": ["myst_block_break", "myst_line_comment", "myst_target"],
    "myst_heading_anchors": 6,
    "myst_linkify_fuzzy_links": False,
    "mathjax3_config": rendering.MATHJAX,
    "smartquotes": False,  # it would edit the maths too
    "suppress_warnings": ["myst.header", "myst.strikethrough", "misc.highlighting_failure"],
    "default_role": "code",
    "autodoc_member_order": "bysource",
    "autodoc_typehints": "none",
}


def build_book(out: Path, hosting: Hosting | None) -> None:
    """Write the site to `out`, and its decks to `out/slides`, from the stored outputs."""
    site = writing.Site(out, "book")
    with tempfile.TemporaryDirectory() as scratch:
        source, built = Path(scratch, "source"), Path(scratch, "html")
        sources, beside = _sources(hosting)
        for name, content in sources.items():
            writing.create(source / name, content)
        if build_main(["-q", "-d", str(Path(scratch, "trees")), str(source), str(built)]):
            raise CourseError("The book was not written, because of the errors above.")
        site.publish(beside | writing.read_folder(built))
    write_decks(out / "slides", [], None)
    print(f"Wrote the book. Open {out / 'index.html'} in a browser.")


def setup(app: Sphinx) -> None:
    """As an extension: have Sphinx look for `my plot.png`, and not `my%20plot.png`."""

    def unquote_pictures(_app: Sphinx, page: Any) -> None:
        for node in page.findall(lambda node: node.tagname == "image"):
            node["uri"] = unquote(node["uri"]) if is_local(node["uri"]) else node["uri"]

    app.set_html_assets_policy("always")  # MathJax finds the maths; Sphinx does not know of it
    app.connect("doctree-read", unquote_pictures, priority=100)


def _sources(hosting: Hosting | None) -> tuple[writing.Files, writing.Files]:
    """Lay the sources out as in the checkout, so that their links to each other hold.

    Also return the lessons' own files, since Sphinx does not copy those that raw HTML names.
    """
    root = locations.ROOT
    lessons = {path.name: masters.read(path) for path in masters.master_paths()}
    beside = {f"notebooks/{name}": content for name, content in masters.companions().items()}
    files = {f"docs/{name}": text for name, text in writing.read_folder(root / "docs").items()}
    files |= {name: (root / name).read_bytes() for name in ["CHANGELOG.md", "data/README.md"]}
    files["index.md"] = _front_page(lessons).encode()
    table = files["docs/glossary.md"].decode()
    files["docs/glossary.md"] = glossary.as_entries(table, lessons).encode()
    pages = [name for name in files if name.endswith(".md")]
    chapters = [f"notebooks/{name}" for name in lessons]

    def place(page: str, path: str) -> str | None:
        name = normpath(join(dirname(page), path))
        if name.endswith((".md", ".ipynb")):
            return path if name in pages or name in chapters else None
        beside.update(masters.linked_file(name) if page in chapters else {})
        return path if name in files or name in beside or name.startswith("slides/") else None

    def linked(page: str, text: str) -> str:
        """Sphinx points Markdown's links at the pages that it makes, but not HTML's."""
        text = relink(text, partial(place, page))
        return re.sub(r'(<a [^>]*href="[^":]+)\.(?:ipynb|md)\b', r"\1.html", text)

    for page in pages:
        files[page] = _as_myst(linked(page, files[page].decode())).encode()
    terms = glossary.terms(table)
    for page, (name, lesson) in zip(chapters, lessons.items(), strict=True):
        for cell in chapter(lesson, _ways_in(name, hosting)).cells:
            if cell.cell_type == "markdown":
                beside |= _unpaste(cell)
                cell.source = _as_myst(glossary.link_bold_terms(linked(page, cell.source), terms))
            for shown in cell.get("outputs", []):
                kind, text = rendering.output(shown) or ("", "")
                if kind in ("prose", "live"):
                    shown.data = {"text/html": linked(page, text)}
        files[page] = masters.as_bytes(lesson)
    settings = _SETTINGS | {"exclude_patterns": ["notebooks/**.md", "notebooks/**.rst"]}
    files["conf.py"] = "".join(f"{name} = {value!r}\n" for name, value in settings.items()).encode()
    return beside | files | {"reference.rst": _reference().encode()}, beside


def _unpaste(cell: NotebookNode) -> writing.Files:
    """Sphinx reads pictures from files only, so return the cell's pasted ones as files."""
    files = {}
    for pasted, forms in cell.pop("attachments", {}).items():
        content = base64.b64decode(next(iter(forms.values())))
        picture = f"pasted/{writing.digest(content)}{Path(pasted).suffix}"
        files[f"notebooks/{picture}"] = content
        for spelling in (pasted, quote(pasted)):
            cell.source = cell.source.replace(f"attachment:{spelling}", picture)
    return files


def _as_myst(markdown: str) -> str:
    """Respell what Sphinx would read otherwise than JupyterLab does."""
    anchor = r"(?P<link>\]\([^():\s]*\#)(?P<heading>[^()\s]+)"
    markdown = rendering.sub_outside_code(
        anchor, lambda found: found["link"] + default_slugify(unquote(found["heading"])), markdown
    )
    # R Markdown's ```{r} would be a directive, and vanish.
    markdown = re.sub(r"(?m)^```\{(r|python)\b.*\}$", r"```\1", markdown)
    return rendering.shield_maths(markdown)


def _front_page(lessons: dict[str, NotebookNode]) -> str:
    """Return the README, with a table of these lessons, and no paragraph that links to others."""
    readme = (locations.ROOT / "README.md").read_text("utf-8")
    paragraphs = []
    for paragraph in readme.split("\n\n"):
        if paragraph.startswith("| notebook |"):
            paragraphs.append(editions.contents(lessons, "notebooks/"))
        elif set(re.findall(r"\(notebooks/(\w+\.ipynb)", paragraph)) <= lessons.keys():
            paragraphs.append(paragraph)
    contents = {
        "The course": "notebooks/*",
        "Guides": "docs/*",
        "Reference": "reference\ndata/README\nCHANGELOG",
    }
    return "\n\n".join(paragraphs) + "".join(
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
    """Drop the notes and keys, pass alt text on, and fold the answers, in place."""
    cells = [
        c
        for c in notebook.cells
        if masters.slide_type(c) != "notes" and "key" not in masters.tags(c)
    ]
    for cell in (cell for cell in cells if cell.cell_type == "code"):
        cell.outputs = [] if "exercise" in masters.tags(cell) else cell.outputs
        for figure in (out for out in cell.outputs if masters.alt_text(out)):
            figure.data.pop("text/html", None)  # the copy that JupyterLab is sent
        if alt := " ".join(filter(None, map(masters.alt_text, cell.outputs))):
            cell.metadata["mystnb"] = {"image": {"alt": alt, "width": "100%"}}
    notebook.metadata.setdefault("language_info", {"name": "python"})  # if it was never run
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
    # They also list every top heading, so the first is made the only one.
    depths = chain([1], repeat(0))

    def level(marks: re.Match[str]) -> str:
        return "#" * (next(depths) or max(2, len(marks[0])))

    for cell in (cell for cell in notebook.cells if cell.cell_type == "markdown"):
        cell.source = rendering.sub_outside_code(r"(?m:^\#+(?=\ ))", level, cell.source)
    return notebook
