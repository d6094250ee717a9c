"""Captures two screens of a report side by side, for the README: `python scripts/capture_report.py REPORT PNG`."""

import io
import shutil
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

WIDTH, HEIGHT, GAP = 1200, 1400, 12
DRAW_MILLISECONDS = 3000


def capture_report(report_path: Path, image_path: Path) -> None:
    image = Image.new("RGB", (2 * WIDTH + GAP, HEIGHT), "lightgray")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True, viewport={"width": WIDTH, "height": HEIGHT})
        page.goto(report_path.resolve().as_uri())
        for index, selector in enumerate(["header", "#map .panel"]):
            page.locator(selector).first.evaluate("element => element.scrollIntoView({behavior: 'instant'})")
            page.wait_for_timeout(DRAW_MILLISECONDS)
            image.paste(Image.open(io.BytesIO(page.screenshot())), (index * (WIDTH + GAP), 0))
    image.quantize().save(image_path, optimize=True)


if __name__ == "__main__":
    capture_report(*map(Path, sys.argv[1:]))
