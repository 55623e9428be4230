"""The page in a real browser."""

import html
import json
import os
import re
import shutil

import pytest

from tests.helpers import sh

FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
FLAGS += (
    "--disable-component-update --disable-sync --allow-file-access-from-files --virtual-time-budget=10000"
)

# The report allows no scripts, so a page around it takes the measurements.
FRAME = """<!doctype html><pre></pre>
<iframe src="report.html" width="1366" height="650"></iframe>
<iframe src="report.html" width="390" height="800"></iframe>
<script>
const measure = async ({ document: page }) => {
  const all = selector => [...page.querySelectorAll(selector)];
  const overflows = box => box.scrollWidth > box.clientWidth;
  await page.fonts.ready;
  return {
    title: page.title,
    images: all("img").map(image => image.naturalWidth),
    fonts: [...page.fonts].map(font => font.status),
    pageOverflows: overflows(page.documentElement),
    scrolling: all(".scroll").map(overflows),
    hinted: all(".scroll .swipe").map(hint => hint.clientHeight > 0),
    firstScreen: page.querySelector("#findings").getBoundingClientRect().bottom,
  };
};
onload = () => setTimeout(async () => {
  const seen = [await measure(frames[0]), await measure(frames[1])];
  document.querySelector("pre").textContent = JSON.stringify(seen);
}, 1000);
</script>"""


def test_the_page_loads_whole_and_answers_on_its_first_screen(awkward_run, tmp_path):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        pytest.skip("needs chromium on PATH")
    shutil.copy(awkward_run.exp / "report.html", tmp_path)
    (tmp_path / "frame.html").write_text(FRAME)
    flags = [
        *FLAGS.split(),
        f"--user-data-dir={tmp_path / 'profile'}",
        *["--no-sandbox"] * (os.geteuid() == 0),
    ]
    dom = sh(browser, *flags, "--dump-dom", (tmp_path / "frame.html").as_uri()).stdout
    laptop, phone = json.loads(html.unescape(re.search("<pre>(.+)</pre>", dom)[1]))

    assert laptop["title"] == "small: voice classification report"
    assert len(laptop["images"]) >= 8
    assert all(laptop["images"])
    assert laptop["fonts"] == ["loaded"]
    assert laptop["firstScreen"] <= 650
    assert not any([laptop["pageOverflows"], phone["pageOverflows"], *laptop["scrolling"], *laptop["hinted"]])
    assert any(phone["scrolling"]) and phone["hinted"] == phone["scrolling"]
