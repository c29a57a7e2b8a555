"""Keep the links in Markdown true when its page moves, or its neighbours are dropped."""

import re
from collections.abc import Callable
from urllib.parse import quote, unquote

# Verbose patterns for the parts of a cell that JupyterLab does not read as Markdown.
CODE = r"(?s:(?P<fence>`+(?!`)|~~~+).*?(?P=fence))"
MATHS = r"""(?s:\$\$[^`]+?\$\$ | \\begin\{(?P<tex>[\w*]+)\}.*?\\end\{(?P=tex)\}
              | \$(?:[^$`\n\\] | \\. | \n(?!\s*\n))+\$)"""

_QUOTED = r"""(?:"[^"]*"|'[^']*')"""
_LINK = re.compile(
    rf"""{CODE} | \\\$ | {MATHS}
      | (?:!|(?a:(?<![\w\])])))\[(?P<text>(?:[^\[\]]|\[[^\]]*\])*)\]           # but not f[0](x)
        (?:\(\s*(?P<target><[^>]+>|(?:[^()"]|\([^()]*\))+?)(?:\s+{_QUOTED})?\s*\)
          | (?P<reference>\[[^\]]*\]))
      | <(?:img|video|audio|source)\b[^>]*?\ssrc\s*=\s*(?P<src>{_QUOTED}|[^\s>]+)
      | <a\b[^>]*?\shref\s*=\s*(?P<href>{_QUOTED}|[^\s>]+)[^>]*>(?P<label>(?s:.*?))</a>
    """,
    re.VERBOSE,
)
_DEFINITION = re.compile(r"^ {0,3}\[([^\]]+)\]:\s*(<[^>]+>|\S+)", re.MULTILINE)
_FORMS = {"target": "{}", "reference": "({})", "src": '"{}"', "href": '"{}"'}


def is_local(address: str) -> bool:
    return not re.match(r"#|//|[a-zA-Z][\w+.-]*:", address)


def path_of(address: str) -> str:
    """Return the file that a local address names."""
    return unquote(re.split("[?#]", address)[0]).removeprefix("./")


def relink(markdown: str, place: Callable[[str], str | None]) -> str:
    """Point each local link and image at `place(its path)`. Where that is None, keep its text."""
    defined = {name.lower(): address for name, address in _DEFINITION.findall(markdown)}

    def move(found: re.Match[str]) -> str:
        form = next((form for form in _FORMS if found[form]), None)
        if not form:
            return found[0]
        text, address = found["text"] or found["label"] or "", found[form]
        if form == "reference":
            address = defined.get((address[1:-1] or text).lower(), "")
        address = address.strip("<>\"'").replace("&amp;", "&")
        link, inside = found[0], _LINK.sub(move, text)  # the text may hold a picture
        if address and is_local(address):
            if (moved := place(path_of(address))) is None:
                return link if form == "src" else inside
            moved = (quote(moved) if is_local(moved) else moved) + "".join(
                address.partition("#")[1:]
            )
            start, end = (position - found.start() for position in found.span(form))
            link = link[:start] + _FORMS[form].format(moved) + link[end:]
        return link.replace(text, inside, 1)

    return _LINK.sub(move, markdown)
