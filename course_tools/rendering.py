"""Turn Markdown and cell outputs into HTML, as JupyterLab would."""

import html
import json
import re
from collections.abc import Callable

from markdown_it import MarkdownIt
from mdit_py_plugins.tasklists import tasklists_plugin
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import TextLexer, get_lexer_by_name
from pygments.util import ClassNotFound

from course_tools import links

MATHJAX = {"tex": {"inlineMath": [["$", "$"], [r"\(", r"\)"]]}}


def code(source: str, language: str = "python", _options: str = "") -> str:
    try:
        lexer = get_lexer_by_name(language)
    except ClassNotFound:
        lexer = TextLexer()
    coloured = highlight(source, lexer, HtmlFormatter(nowrap=True))
    return f'<pre class="highlight" data-language="{html.escape(language)}">{coloured}</pre>'


_MARKDOWN = MarkdownIt("gfm-like", {"highlight": code}).use(tasklists_plugin)
assert _MARKDOWN.linkify
_MARKDOWN.linkify.set({"fuzzy_link": False})  # or run.py would be a site in Paraguay


def markdown(source: str) -> str:
    return _MARKDOWN.render(shield_maths(source))


def shield_maths(source: str) -> str:
    """Spell the maths in entities, which any Markdown parser hands on to MathJax as they are."""

    def shield(found: re.Match[str]) -> str:
        if found["dollar"]:
            return "<span>$</span>"  # MathJax pairs no dollars across elements
        return re.sub(r"[^\w ]|_", lambda mark: f"&#{ord(mark[0])};", found[0])

    return sub_outside_code(rf"(?P<dollar>\\\\?\$) | {links.MATHS}", shield, source)


def sub_outside_code(pattern: str, change: Callable[[re.Match[str]], str], source: str) -> str:
    """Do as `re.sub` with a verbose pattern, and leave the code in Markdown alone."""
    starts = [0, *(line.end() for line in re.finditer("\n", source)), len(source)]
    indented = [t.map for t in _MARKDOWN.parse(source) if t.type == "code_block" and t.map]

    def apply(found: re.Match[str]) -> str:
        is_indented = any(starts[first] <= found.start() < starts[end] for first, end in indented)
        return found[0] if found["fence"] or is_indented else change(found)

    return re.sub(f"{links.CODE} | {pattern}", apply, source, flags=re.VERBOSE)


def output(shown: NotebookNode) -> tuple[str, str] | None:
    """Return the kind of block that an output makes, and its HTML."""
    data = shown.get("data", {})
    for kind in ("image/png", "image/jpeg", "image/gif"):
        if kind in data:
            alt = html.escape(shown.metadata.get(kind, {}).get("alt", ""))
            return "figure", f'<img src="data:{kind};base64,{data[kind].strip()}" alt="{alt}">'
    if "text/html" in data:
        # pandas' scoped rules would leak out of its table. A Styler's name the table, and stay.
        return "table", re.sub(r"(?s)<style scoped>.*?</style>", "", data["text/html"])
    if "text/markdown" in data:
        return "prose", markdown(data["text/markdown"])
    if "text/latex" in data:
        return "prose", f"<p>{html.escape(data['text/latex'])}</p>"
    if "application/json" in data:
        return "prose", code(
            json.dumps(data["application/json"], indent=2, ensure_ascii=False), "json"
        )
    if "image/svg+xml" in data:
        drawing = data["image/svg+xml"]
        return "figure", drawing[drawing.find("<svg") :]
    if any(kind.startswith("application/") for kind in data):  # a widget, or Plotly's chart
        return (
            "live",
            "<p><em>Run this notebook in JupyterLab to use the interactive output.</em></p>",
        )
    text = shown.get("text") or data.get("text/plain") or "\n".join(shown.get("traceback", []))
    text = re.sub(r"\x1b\[[0-9;]*m", "", text).rstrip()
    return ("printed", f"<pre>{html.escape(text)}</pre>") if text else None
