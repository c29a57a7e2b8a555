"""Turn the glossary's table into entries that the book can link to and search."""

import re

from nbformat import NotebookNode


def _rows(table: str) -> list[list[str]]:
    lines = [line for line in table.splitlines() if line.startswith("|")][2:]
    return [[part.strip() for part in line.strip("|").split("|")] for line in lines]


def terms(table: str) -> dict[str, str]:
    """Return every name in the first column, by its lower-case spelling."""
    return {name.lower(): name for names, *_ in _rows(table) for name in names.split(", ")}


def as_entries(table: str, lessons: dict[str, NotebookNode]) -> str:
    """Return the page with an anchor for each term, and links to the notebooks that teach it."""
    numbered = {name.partition("_")[0].lstrip("0"): name for name in lessons}
    words = {
        number: " ".join(cell.source for cell in lessons[name].cells).lower().replace("-", " ")
        for number, name in numbered.items()
    }
    entries = []
    for names, meaning, numbers in _rows(table):
        # An instructor may have given the number to a notebook on something else.
        spellings = names.lower().replace("-", " ").split(", ")
        taught = (n for n in numbers.split(", ") if any(s in words.get(n, "") for s in spellings))
        where = ", ".join(f"[notebook {n}](<../notebooks/{numbered[n]}>)" for n in taught)
        lines = [*names.split(", "), f"  {meaning}" + (f" ({where})" if where else "")]
        entries.append("\n".join(lines))
    return "# Glossary\n\n```{glossary}\n" + "\n\n".join(entries) + "\n```\n"


def link_bold_terms(markdown: str, known: dict[str, str]) -> str:
    """Link each term that is in bold, as the lessons write one where they define it."""

    def link(bold: re.Match[str]) -> str:
        words = (bold[2] or "").lower()
        term = known.get(words) or known.get(words.removesuffix("s"))
        return f"**{{term}}`{bold[2]} <{term}>`**" if term else bold[0]

    return re.sub(r"(?s:(`+).*?\1)|\*\*([^*`<\n]+)\*\*", link, markdown)
