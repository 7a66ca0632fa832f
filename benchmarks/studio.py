"""How soon the studio's page answers a save. It needs Chromium, as the page's tests do.

python -m benchmarks.studio [--picture FILE]
"""

from __future__ import annotations

import statistics
import tempfile
import time
from pathlib import Path

import click
from playwright.sync_api import Page
from support.studios import chromium, studio, tab

from benchmarks.run import heading, report_misses, row, target
from levelc.base import files

SAVES, TARGET = 20, 0.3
# Resolves with the time of the first frame that is painted with a new picture in the first card.
WATCH = """() => {
  const image = document.querySelector(".card img");
  window.seen = new Promise((resolve) => {
    const painted = () => requestAnimationFrame(() => resolve(Date.now() / 1000));
    image.addEventListener("load", painted, { once: true });
    setTimeout(painted, 5000);
  });
}"""


def photograph(page: Page, path: Path) -> None:
    """Asking about a platform that the solver added."""
    page.wait_for_selector("#status.ready")
    page.evaluate("location.hash = 'open=0&overlays=routes&at=10,7,0'")
    page.wait_for_selector(".solver.added")
    page.wait_for_selector("#stage:not(.waiting)")
    page.screenshot(path=path)
    page.click("#close")


@click.command()
@click.option("--picture", type=click.Path(path_type=Path))
def main(picture: Path | None) -> None:
    heading("Each save comes", "Saves", "First level, median", "Slowest", "All twelve", "Target")
    arena = (files.GRAMMARS / "arena.lg").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        (path := Path(folder, "arena.lg")).write_text(arena, encoding="utf-8")
        with studio(path.name, folder=folder) as running, tab(browser, running.address) as page:
            page.goto(running.address)
            if picture:
                photograph(page, picture)
            for number, waits in enumerate((True, False)):
                page.wait_for_selector("#status.ready")
                firsts, alls = [], []
                for save in range(SAVES):
                    page.evaluate(WATCH)
                    start = time.time()
                    sky = f'look {{ sky = ("#1b1d{4 * (number * SAVES + save):02x}", "#3d3564") }}'
                    path.write_text(f"{arena}\n{sky}\n", encoding="utf-8")
                    firsts.append(page.evaluate("seen") - start)
                    if waits:
                        page.wait_for_selector("#status.ready")
                        alls.append(time.time() - start)
                    else:
                        time.sleep(0.2)
                when = "when the page is idle" if waits else "while the others are being built"
                median = statistics.median(firsts)
                whole = f"{statistics.median(alls):.1f} s" if alls else ""
                row(when, SAVES, f"{median:.2f} s", f"{max(firsts):.2f} s", whole, f"{TARGET} s")
                target(median <= TARGET, f"the first level, {when}")
    report_misses(None)


if __name__ == "__main__":
    main()
