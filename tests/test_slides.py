import base64
import io
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from house import OURS
from nbformat.v4 import new_output
from PIL import Image
from playwright.sync_api import expect
from small_course import AS_IN_JUPYTERLAB, code, contents, course, shown, text

from course_tools import chromium, masters, rendering
from course_tools.deck import slides_of
from course_tools.slides import write_decks
from course_utils import locations

FIND_FAULTS = (Path(__file__).parent / "slide_faults.js").read_text("utf-8")
DECKS = [path.stem for path in OURS]


@pytest.fixture(scope="module")
def decks(tmp_path_factory):
    out = tmp_path_factory.mktemp("my decks")
    write_decks(out, [], None)
    return out


def slides(*words):
    """Run the command on another thread, since this one may already run a Playwright."""
    with ThreadPoolExecutor() as elsewhere:
        return elsewhere.submit(course, "slides", *words).result()


def picture():
    Image.new("RGB", (1200, 900), "teal").save(png := io.BytesIO(), "png")
    return png.getvalue()


def open_deck(page, path):
    page.goto(path.as_uri())
    page.wait_for_function("window.Reveal && Reveal.isReady() && document.fonts.status == 'loaded'")


def walk(page, path):
    """Press Space from the first slide to the last, and return every fault on the way."""
    open_deck(page, path)
    faults = []
    for number in range(page.evaluate("Reveal.getTotalSlides()")):
        while page.evaluate("Reveal.availableFragments().next"):
            page.keyboard.press("Space")
        assert page.evaluate("Reveal.getIndices().h") == number
        faults += [f"slide {number + 1}: {fault}" for fault in page.evaluate(FIND_FAULTS)]
        page.keyboard.press("Space")
    return faults


@pytest.mark.parametrize("name", DECKS)
def test_every_slide_is_fit_to_show(decks, page, complaints, name, tmp_path):
    alone = shutil.copy(decks / f"{name}.html", tmp_path)
    assert walk(page, Path(alone)) == []
    assert complaints == []


def test_the_walk_finds_each_kind_of_fault(page, complaints, master, tmp_path):
    faults = {
        "overflow": "words " * 600,
        "small text": '<span style="font-size: 17px">small</span>',
        "raw TeX": r"$\notacommand{x}$",
        "no alt text": '<img src="data:image/gif;base64,R0lGODlhAQABAAAAACw=">',
    }
    cells = [text(f"## Headline\n\n{fault}") for fault in faults.values()]
    noisy = "## Headline\n\n<script>console.error('oops')</script>"
    noisy += "<link rel=stylesheet href=http://127.0.0.1/x.css>"
    master(*cells, text(noisy))
    write_decks(tmp_path, [], None)
    found = walk(page, tmp_path / "13_new.html")
    for number, fault in enumerate(faults, 1):
        assert any(line.startswith(f"slide {number}: {fault}") for line in found)
    assert "oops" in complaints
    assert "outside request: http://127.0.0.1/x.css" in complaints


@pytest.mark.parametrize("path", OURS, ids=DECKS)
def test_every_slide_has_a_headline_and_notes_and_no_answers(path):
    for slide in slides_of(masters.read(path), path.parent):
        shown = "".join(content for *_, content in slide.blocks)
        assert len(re.findall("<h[123]>", shown)) == 1
        assert slide.notes, shown[:80]
        assert not re.search(
            r"Sliders for|use_style|Hint\.|A model answer", shown + "".join(slide.prose)
        )


def test_the_speaker_view_shows_the_deck_on_screen(master, tmp_path, page, complaints):
    for name in ["one", "two"]:
        notes = text(f"Notes of {name}, with $x^2$")
        notes.metadata["slideshow"] = {"slide_type": "notes"}
        master(text(f"# Deck {name}\n\n[on](two.ipynb)"), notes, name=name)
    write_decks(tmp_path / "out", [], None)
    open_deck(page, tmp_path / "out/one.html")
    for name in ["one", "two"]:
        with page.expect_popup() as opened:
            page.keyboard.press("s")
        notes = opened.value.locator(".speaker-controls-notes .value")
        expect(notes).to_contain_text(f"Notes of {name}", timeout=60_000)
        expect(notes.locator("svg").first).to_be_visible(timeout=60_000)
        assert f"{name}.html" in opened.value.locator("#current-slide iframe").get_attribute("src")
        if name == "one":
            page.get_by_role("link", name="on").click()
            page.wait_for_function("document.title == 'Deck two' && window.Reveal?.isReady()")
    assert complaints == []


def test_what_renders_in_jupyterlab_renders_on_a_slide(master, tmp_path, page, complaints):
    for name in ["my plot.png", "größe.png"]:
        (locations.NOTEBOOKS / name).write_bytes(picture())
    pasted = {"p.png": {"image/png": base64.b64encode(picture()).decode()}}
    drawing = '<?xml version="1.0"?><svg viewBox="0 0 9 9"><circle cx="4" cy="4" r="4"/></svg>'
    cases = [
        (text("- a\n- b\n- c\n\n![a plot](<my plot.png>)\n\nOne more line."), "img"),
        (text("![a plot](my%20plot.png)"), "img"),
        (text("![a plot][ref]\n\n[ref]: größe.png"), "img"),
        (text("<img width=200 alt='a plot' src='größe.png'>"), "img[width='200']"),
        (text("![a plot](attachment:p.png)", attachments=pasted), "img"),
        (text("\\begin{align}\na &= b \\\\\nc &= d\n\\end{align}"), "[data-mml-node=mtr]+g"),
        (text("```python\nimport this\n```"), "pre .kn"),
        (text("See https://example.org, and run.py ~~never~~."), "a[href^=https]+s"),
        (text("[gone](99_gone.ipynb) and [terms](../docs/glossary.md)"), "p:not(:has(a))"),
        (shown({"text/markdown": "**bold**"}), "strong"),
        (shown({"text/latex": r"$\displaystyle x^2$"}), "mjx-container"),
        (shown({"image/svg+xml": drawing}), "svg circle"),
        (text("![a plot](größe.png?raw=true 'a title')"), "img"),
        *AS_IN_JUPYTERLAB,
    ]
    master(*(cell for case, _ in cases for cell in [text("## Heading"), case]))
    assert slides("--out", tmp_path / "out") == 0
    assert walk(page, Path(shutil.copy(tmp_path / "out/13_new.html", tmp_path))) == []
    for number, (_, selector) in enumerate(cases):
        assert page.locator(".frame").nth(number).locator(selector).count(), selector
    assert page.evaluate("[...document.images].every(image => image.naturalWidth == 1200)")
    assert complaints == []


def test_the_build_names_each_slide_that_is_not_fit_to_show(browser, master, tmp_path, capsys):
    wide = code("print()", outputs=[new_output("stream", text="=" * 120)])
    cases = [
        text("Fine."),
        text("- point\n" * 14),
        wide,
        text("![x](lost.png)"),
        text(r"$\nosuch$"),
        shown({"application/vnd.jupyter.widget-view+json": {}}),
        text("```mermaid\ngraph LR; A --> B\n```"),
    ]
    master(*(cell for case in cases for cell in [text("## Heading"), case]))
    assert slides("--out", tmp_path / "out") == 1
    said = re.findall(r"13_new.ipynb, slide (\d) \w+ (\w+ \w+)", capsys.readouterr().err)
    faults = ["too long", "too wide", "a picture", "maths that", "an output", "a Mermaid"]
    assert said == [(str(number), fault) for number, fault in enumerate(faults, 2)]


def test_escaped_dollars_are_not_paired_as_maths():
    page = rendering.markdown(r"\$5 or \\$6")
    assert page == "<p><span>$</span>5 or <span>$</span>6</p>\n"


def test_a_quick_question_is_a_poll(master):
    options = [("A. One", "No. Too few."), ("B. Two", "Right. Just so.")]
    source = "".join(f"<details><summary>{o}</summary>\n\n{r}\n\n</details>\n" for o, r in options)
    path = master(text(f"### How many?\n\n{source}", "question"))
    (slide,) = slides_of(masters.read(path), path.parent)
    (_, _, asked), (click, _, answer) = slide.blocks
    assert re.findall(r'"option">(.+?)<', asked) == ["A. One", "B. Two"]
    assert "Just so" not in asked
    assert (click, answer.strip()) == (1, "<p>B is right. Just so.</p>")
    assert "Too few" in "".join(slide.notes)


def test_an_unmarked_notebook_gets_a_deck_and_its_text_stays_text(master, tmp_path, capsys):
    printed = code("secret", outputs=[new_output("stream", text="<b>$1</b>")])
    master(text("# A < B"), text("## Part"), printed)
    write_decks(tmp_path / "out", [], None)
    assert '"13_new.html">A &lt; B' in (tmp_path / "out" / "index.html").read_text("utf-8")
    deck = (tmp_path / "out" / "13_new.html").read_text("utf-8")
    assert "<pre>&lt;b&gt;$1&lt;/b&gt;</pre>" in deck
    assert "secret" not in deck.partition("<body>")[2].partition("<script>")[0]
    assert "course refresh 13_new" in capsys.readouterr().err


def test_handouts_have_a_page_a_slide_and_are_never_stale(browser, master, tmp_path, capsys):
    master(*(text(f"## Slide {n}\n\n$x^{n}$ [on](2_b.ipynb)") for n in range(3)), name="1_a")
    master(text("# B"), name="2_b")
    master(code(""), name="Untitled")  # no slides, so no handout
    assert slides("--pdf", "--out", tmp_path / "out") == 0
    handout = (tmp_path / "out/1_a.pdf").read_bytes()
    assert len(re.findall(rb"/Type /Page\b", handout)) == 3
    assert b"file:" not in handout
    master(text("# B, corrected"), name="2_b")
    write_decks(tmp_path / "out", ["2"], None)
    assert "2_b.ipynb is out of date" in capsys.readouterr().out
    index = (tmp_path / "out/index.html").read_text("utf-8")
    assert re.findall(r'href="(\d.+?)"', index) == ["1_a.html", "1_a.pdf", "2_b.html"]
    (locations.NOTEBOOKS / "1_a.ipynb").unlink()
    write_decks(tmp_path / "out", [], None)
    assert [path.name for path in (tmp_path / "out").glob("?_*")] == ["2_b.html"]


def test_a_browser_is_found_off_the_path_or_asked_for(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(
        chromium.shutil, "which", lambda name: name * name.startswith(str(tmp_path))
    )
    monkeypatch.delenv("COURSE_CHROMIUM", raising=False)
    assert course("slides", "--pdf", "--out", tmp_path) == 1
    assert "Set COURSE_CHROMIUM" in capsys.readouterr().err
    monkeypatch.setenv("PROGRAMFILES", str(tmp_path))
    assert chromium.find_chromium().endswith("chrome.exe")
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    assert chromium.find_chromium().endswith("Google Chrome")


@pytest.mark.parametrize("name", ["index.html", "13_new.html"])
def test_a_file_that_the_command_did_not_write_is_never_lost(master, tmp_path, name):
    master(text("# Title"))
    (out := tmp_path / "out").mkdir()
    (out / name).write_text("mine")
    assert slides("--out", out) == 1
    assert contents(out) == {name: b"mine"}
    (out / name).rename(out / "notes.html")
    write_decks(out, [], None)
    (out / name).write_text("my edit")
    assert slides("--out", out) == 1
    assert (out / name).read_text() + (out / "notes.html").read_text() == "my editmine"
