"""Puts a measured table into a page of the docs, between `<!-- name -->` and `<!-- end -->`."""

from pathlib import Path

Row = tuple[str, str]
"""What was measured, and the result."""

DOCS = Path(__file__).parents[1] / "docs"


def write_table(page: str, name: str, rows: list[list[str]]) -> None:
    """The first row is the header."""
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    print(table, flush=True)
    before, rest = (DOCS / page).read_text(encoding="utf-8").split(f"<!-- {name} -->\n")
    after = rest[rest.index("<!-- end -->") :]
    (DOCS / page).write_text(f"{before}<!-- {name} -->\n{table}{after}", encoding="utf-8")
