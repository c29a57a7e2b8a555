"""Turn a notebook's cells and slide marks into the HTML of its slides and speaker notes."""

import base64
import mimetypes
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from bs4 import BeautifulSoup
from nbformat import NotebookNode

from course_tools import links, masters, rendering


@dataclass
class Slide:
    """Blocks of HTML, each with the click on which it appears; 0 is with the slide itself."""

    blocks: list[tuple[int, str, str]] = field(default_factory=list)  # click, kind, HTML
    notes: list[str] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)  # for the reader, so shown below the notes
    clicks: int = 0


def slides_of(notebook: NotebookNode, folder: Path, beside: Collection[str] = ()) -> list[Slide]:
    """Lay out a notebook that is stored in `folder`. `docs/teaching.md` gives the rules.

    Links to the files that will lie `beside` the deck are kept, and other local ones become text.
    """
    slides = [Slide()]
    in_reading_section = False
    for cell in notebook.cells:
        if masters.tags(cell) & masters.ANSWER_TAGS or not cell.source.strip():
            continue
        kind = masters.slide_type(cell)
        if kind in ("slide", "subslide"):
            slides.append(Slide())
            in_reading_section = False
        slide = slides[-1]
        if kind == "skip":
            # A skipped heading opens a part, such as the exercises, that belongs to no slide.
            in_reading_section |= masters.is_heading(cell)
            # Prose that ends in a colon only leads into a cell that the room will not see.
            if in_reading_section or cell.cell_type != "markdown" or cell.source.endswith(":"):
                continue
        blocks = [(name, _settled(page, cell, folder, beside)) for name, page in _blocks(cell)]
        if kind in ("skip", "notes"):
            (slide.prose if kind == "skip" else slide.notes).extend(page for _, page in blocks)
        elif masters.QUESTION in masters.tags(cell) and cell.cell_type == "markdown":
            _add_poll(slide, blocks[0][1])
        else:
            slide.clicks += kind == "fragment"
            slide.blocks += [(slide.clicks, *block) for block in blocks]
    return [slide for slide in slides if slide.blocks]


def _blocks(cell: NotebookNode) -> list[tuple[str, str]]:
    if cell.cell_type == "markdown":
        # This also mends an image whose name has a space.
        return [("prose", rendering.markdown(links.relink(cell.source, str)))]
    if "exercise" in masters.tags(cell):  # its output only says that it is not answered yet
        return [("code", rendering.code(cell.source))]
    shows_code = cell.cell_type == "code" and masters.SHOW_CODE in masters.tags(cell)
    outputs = filter(None, map(rendering.output, cell.get("outputs", [])))
    return [*([("code", rendering.code(cell.source))] if shows_code else []), *outputs]


def _add_poll(slide: Slide, page: str) -> None:
    """Show a question's options, then the right reply. The other replies are for the speaker."""
    question = BeautifulSoup(page, "html.parser")
    right = []
    for option in question.select("details:has(summary)"):
        label = option.select("summary")[0].extract().decode_contents()
        reply = option.decode_contents()
        slide.notes.append(f"<p><strong>{label}</strong></p>{reply}")
        if option.get_text().strip().startswith("Right"):
            right.append(reply.replace("Right", f"{label.partition('. ')[0]} is right", 1))
        option.replace_with(BeautifulSoup(f'<p class="option">{label}</p>', "html.parser"))
    slide.blocks.append((slide.clicks, "prose", str(question)))
    slide.clicks += 1
    slide.blocks += [(slide.clicks, "prose", reply) for reply in right]


def _settled(page: str, cell: NotebookNode, folder: Path, beside: Collection[str]) -> str:
    """Embed the page's pictures, and keep only the links that will work."""
    if page.startswith(("<svg", '<img src="data:')) or not ("<img" in page or "<a " in page):
        return page
    soup = BeautifulSoup(page, "html.parser")
    for image in soup.select("img[src]"):
        address = links.path_of(str(image["src"]))
        if attached := cell.get("attachments", {}).get(address.removeprefix("attachment:")):
            image["src"] = "data:{};base64,{}".format(*next(iter(attached.items())))
        elif links.is_local(address) and (folder / address).is_file():
            data = base64.b64encode((folder / address).read_bytes()).decode()
            image["src"] = f"data:{mimetypes.guess_type(address)[0]};base64,{data}"
        if image.parent and image.parent.name == "p" and len(image.parent.contents) == 1:
            image.parent["class"] = "picture"
    for link in soup.select("a[href]"):
        address = str(link["href"])
        name = links.path_of(address).replace(".ipynb", ".html")
        if name in beside:
            link["href"] = quote(name)
        elif links.is_local(address) or address.startswith("#"):
            link.unwrap()
    return str(soup)
