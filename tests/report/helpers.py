"""The awkward text in the fixtures' files, and functions that read a page."""

import html
import re
from pathlib import Path

MARKUP_NAMES = [
    "</script><script>window.ran = 1</script>",
    '<img src=x onerror="window.ran = 1"> & <b>bold</b>',
    "<!-- {{ 7 * 7 }} %{x} 'quoted'",
    "Füße 靴下",
]
RTL_NAME = "חולצה כחולה"
ARTICLE_NAMES = [
    *MARKUP_NAMES,
    "LUNCH BAG  BLACK SKULL.",
    "Crème brûlée",
    "Tee@Home.de shirt",
    RTL_NAME,
    "\u202eunpaired override",
    "WEIHNACHTSBAUMSCHMUCK IN RED, WHITE AND BLUE WITH A VERY LONG RIBBON, SET OF TWELVE IN A GIFT BOX",
]
CATEGORY_PREFIX = "Clothes and shoes for all weathers > For women, men and children > Autumn and winter > Outdoors > "
CATEGORIES = ["<b>Hats</b>", CATEGORY_PREFIX + "Socks & <br> shoes", CATEGORY_PREFIX + "Coats"]
EMAILS = [
    "o'brien+secret@hidden.example",
    "maria/secret.dept@hidden.example",
    *(f"secret.{index}@hidden.example" for index in range(88)),
]
FOREIGN_PATH = "/Users/maria/Quarterly Figures/margins.xlsx"
SAMPLE_SIZE = 24
"""The number of points in the shared page's map. The other 12 sold articles are outside the sample."""


def render_report(build, **options):
    return read_page(build.report("page.html", **{"projection": "pca"} | options))


def read_page(path):
    """Return the HTML without its compressed data, in which any string might occur by chance."""
    return re.sub(r"<script [^>]*application/gzip.*?</script>", "", Path(path).read_text())


def extract_text(page):
    return " ".join(html.unescape(re.sub(r"<(script|style).*?</\1>|<[^>]+>", " ", page, flags=re.DOTALL)).split())


def extract_commands(page):
    return [html.unescape(command) for command in re.findall(r'<pre class="command">(.*?)</pre>', page)]


def wait_until_drawn(page):
    page.wait_for_selector("body[data-drawn]")
    return page
