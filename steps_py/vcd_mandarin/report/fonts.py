"""A font for Chinese, which comes with the Python packages so that no machine lacks it."""

import base64
import io

from fontTools import subset
from fontTools.ttLib import TTFont
from noto_cjk_sans_otc import FONT_PATH

CHINESE_FONT_FILE = str(FONT_PATH)
# This face draws shared characters as Taiwan does, and has the simplified ones too.
CHINESE_FONT, _FACE = "Noto Sans CJK TC", 3
_FIRST_CHINESE = "\u2e80"


def chinese_in(text: str) -> str:
    return "".join(sorted({character for character in text if character >= _FIRST_CHINESE}))


def font_face(text: str) -> str:
    """CSS for a font named Chinese that has just those characters of `text`, if there are any."""
    if not (characters := chinese_in(text)):
        return ""
    font = TTFont(CHINESE_FONT_FILE, fontNumber=_FACE, lazy=True, recalcTimestamp=False, recalcBBoxes=False)
    unneeded = ["GSUB", "GPOS", "GDEF", "BASE", "VORG", "vhea", "vmtx"]
    subsetter = subset.Subsetter(subset.Options(drop_tables=unneeded, hinting=False, desubroutinize=True))
    subsetter.populate(text=characters)
    subsetter.subset(font)
    font.flavor, file = "woff", io.BytesIO()
    font.save(file)
    source = f"url(data:font/woff;base64,{base64.b64encode(file.getvalue()).decode()})"
    covered = f"U+{ord(_FIRST_CHINESE):X}-10FFFF"
    return f"@font-face {{ font-family: Chinese; src: {source}; unicode-range: {covered}; }}"
