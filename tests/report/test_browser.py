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
FRAME = """<!doctype html><iframe src="report.html" width="1280" height="800"></iframe><pre></pre><script>
onload = async () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  await page.fonts.ready;
  document.querySelector("pre").textContent = JSON.stringify({
    title: page.title,
    images: all("img").map(image => image.naturalWidth),
    fonts: [...page.fonts].map(font => font.status),
    overflowing: [page.documentElement, ...all(".scroll")]
      .filter(box => box.scrollWidth > box.clientWidth).length,
    firstScreen: page.querySelector("#findings").getBoundingClientRect().bottom,
  });
};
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
    seen = json.loads(html.unescape(re.search("<pre>(.+)</pre>", dom)[1]))

    assert seen["title"] == "Voice classification report"
    assert len(seen["images"]) >= 8
    assert all(seen["images"])
    assert seen["fonts"] == ["loaded"]
    assert seen["overflowing"] == 0
    assert seen["firstScreen"] <= 800
