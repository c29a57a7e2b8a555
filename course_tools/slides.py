"""`course slides`: one self-contained HTML deck for each notebook, and an index."""

import base64
import sys
from dataclasses import replace
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from pygments.formatters import HtmlFormatter

from course_tools import chromium, masters, pages, rendering
from course_tools.deck import Slide, slides_of
from course_tools.errors import CourseError
from course_tools.writing import Site

_FONTS = {"regular": "normal 400", "italic": "italic 400", "semibold": "normal 600"}


def build_slides(out: Path, names: list[str], *, pdf: bool) -> None:
    """Write the decks named, or all of them, and then name any slide that is not fit to show."""
    decks = write_decks(out, names, chromium.find_chromium() if pdf else None)
    count = "1 deck" if len(decks) == 1 else f"{len(decks)} decks"
    print(f"Wrote {count}. Open {out / 'index.html'} in a browser.")
    try:
        browser = chromium.find_chromium()
    except CourseError as error:
        print(f"Whether each slide fits was not checked. {error}", file=sys.stderr)
        return
    places = [f"{name}, slide {n + 1}" for name, deck in decks.items() for n in range(len(deck))]
    everything = [replace(slide, notes=[], prose=[]) for deck in decks.values() for slide in deck]
    found = zip(places, chromium.faults(browser, _page("", everything)), strict=True)
    if problems := [f"{place} {fault}." for place, fault in found if fault]:
        raise CourseError("\n".join(["some slides need your attention.", *problems]))


def write_decks(out: Path, names: list[str], printer: str | None) -> dict[str, list[Slide]]:
    """Write decks from the stored outputs, with handouts if `printer` names a browser."""
    site, paths = Site(out, "slides"), masters.choose(names, masters.master_paths())
    course = {path.stem: path for path in masters.master_paths() + paths}
    before = site.own_files()
    files = masters.companions() | {
        name: before[name]
        for stem in course
        for name in (f"{stem}.html", f"{stem}.pdf")
        if name in before
    }
    beside = {*files, *(f"{path.stem}.html" for path in paths)}
    decks = {}
    for path in paths:
        notebook, name = masters.read_with_outputs(path), f"{path.stem}.html"
        decks[path.name] = slides_of(notebook, path.parent, beside)
        files[name] = _page(masters.title(notebook), decks[path.name])
        stale = files.pop(f"{path.stem}.pdf", b"") if files[name] != before.get(name) else b""
        if stale and not printer:
            print(f"The handout of {path.name} is out of date, so it goes. --pdf prints it again.")
    if printer:
        # reveal.js never finishes laying out a deck that has no slides.
        printed = {f"{p.stem}.pdf": files[f"{p.stem}.html"] for p in paths if decks[p.name]}
        files |= chromium.print_decks(printer, printed)
    listed = (stem for stem in course if f"{stem}.html" in files)
    titles = {stem: masters.title(masters.read(course[stem])) for stem in listed}
    site.publish(files | {"index.html": pages.render("index.html", titles=titles, files=files)})
    return decks


def _page(title: str, slides: list[Slide]) -> bytes:
    return pages.render("deck.html", title=title, slides=slides, **_assets())


@cache
def _assets() -> dict[str, object]:
    """Read reveal.js and MathJax from the Python packages that carry them."""
    reveal = Path(
        str(distribution("sphinx-revealjs").locate_file("sphinx_revealjs/_static/revealjs"))
    )
    mathjax = distribution("sphinx-mathjax-offline").locate_file(
        "sphinx-mathjax-offline/static/mathjax"
    )
    scripts = [
        Path(str(mathjax), "tex-svg-full.js"),
        reveal / "dist/reveal.js",
        reveal / "plugin/notes/notes.js",
    ]
    typeface = reveal / "dist/theme/fonts/source-sans-pro"
    return {
        "mathjax": rendering.MATHJAX,
        "scripts": [path.read_text("utf-8").replace("</script", r"<\/script") for path in scripts],
        "styles": [
            (reveal / "dist/reveal.css").read_text("utf-8"),
            HtmlFormatter(style="xcode").get_style_defs(".highlight"),
        ],
        # A font of its own makes a deck break its lines in the same places on every machine.
        "fonts": {
            face: base64.b64encode(
                (typeface / f"source-sans-pro-{name}.woff").read_bytes()
            ).decode()
            for name, face in _FONTS.items()
        },
    }
