"""A font for Chinese, which comes with the Python packages so that no machine lacks it."""

import base64
from functools import cache
from io import BytesIO
from typing import Any

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from noto_cjk_sans_otc import FONT_PATH

from vcd_mandarin.findings.language import language

CHINESE_FONT_FILE = str(FONT_PATH)
# Each face has every character. They differ in how they draw those that the regions share.
_FACES = {"Noto Sans CJK SC": 2, "Noto Sans CJK TC": 3}
_FIRST_CHINESE = "\u2e80"
_DATE = 3_029_529_600  # 2000, in seconds since 1904
_EM, _ASCENT, _DESCENT = 1000, 880, -120


def chinese_font() -> str:
    return "Noto Sans CJK SC" if language() == "zh-CN" else "Noto Sans CJK TC"


def chinese_in(text: str) -> str:
    return "".join(sorted({character for character in text if character >= _FIRST_CHINESE}))


@cache
def _outlines(face: str) -> tuple[dict[int, str], Any]:
    """Glyphs' names by character code, and the glyphs by name."""
    font = TTFont(CHINESE_FONT_FILE, fontNumber=_FACES[face], lazy=True)
    return font.getBestCmap(), font.getGlyphSet()


def truetype(characters: str, family: str, flavor: str | None = None) -> bytes:
    """A font of just these characters. Noto's own outlines are PostScript, which Matplotlib embeds well
    only as Type 3, and journals refuse that.
    """
    known, outlines = _outlines(chinese_font())
    names = {code: f"u{code:X}" for code in map(ord, characters) if code in known}
    glyphs, metrics = {".notdef": TTGlyphPen(None).glyph()}, {".notdef": (_EM, 0)}
    for code, name in names.items():
        pen = TTGlyphPen(None)
        outlines[known[code]].draw(Cu2QuPen(pen, max_err=1, reverse_direction=True))
        glyphs[name] = pen.glyph()
        metrics[name] = outlines[known[code]].width, min((x for x, y in glyphs[name].coordinates), default=0)

    builder = FontBuilder(_EM)
    builder.updateHead(created=_DATE, modified=_DATE)  # so that the same text gives the same bytes
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(names)
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(metrics)
    builder.setupHorizontalHeader(ascent=_ASCENT, descent=_DESCENT)
    builder.setupNameTable({"familyName": family, "styleName": "Regular", "psName": family})
    builder.setupOS2(
        fsType=0, usWinAscent=_ASCENT, usWinDescent=-_DESCENT, sTypoAscender=_ASCENT, sTypoDescender=_DESCENT
    )
    builder.setupPost()
    builder.font.flavor, file = flavor, BytesIO()
    builder.save(file)
    return file.getvalue()


def font_face(text: str) -> str:
    """CSS for a font named Chinese that has just those characters of `text`, if there are any."""
    if not (characters := chinese_in(text)):
        return ""
    source = "data:font/woff;base64," + base64.b64encode(truetype(characters, "Chinese", "woff")).decode()
    covered = f"U+{ord(_FIRST_CHINESE):X}-10FFFF"
    return f"@font-face {{ font-family: Chinese; src: url({source}); unicode-range: {covered}; }}"
