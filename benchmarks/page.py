"""Puts a run's figures into a page of the manual."""

from pathlib import Path

from service.errors import ConciergeError

_MARK = "<!-- figures -->"


def update_page(page: Path, figures: str) -> None:
    parts = page.read_text("utf-8").split(_MARK)
    if len(parts) != 3:
        raise ConciergeError(f"{page} must hold {_MARK} twice, before and after the figures.")
    parts[1] = f"\n{figures}\n"
    page.write_text(_MARK.join(parts), "utf-8")
