"""What produced the results: settings, versions, and the acoustic model's card."""

import platform
import re
from importlib import metadata

from markdown_it import MarkdownIt

from vcd_mandarin import __version__
from vcd_mandarin.encoder.identity import read_identity
from vcd_mandarin.findings.results import CONF_FOLDERS, Results
from vcd_mandarin.findings.wording import _
from vcd_mandarin.report.table import Column, Table

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "praat-parselmouth", "kaldiio", "matplotlib")
# A word that starts at the root, a home folder, a parent folder or a drive.
_PATH = re.compile(r"(?<![^\s`\"'(\[=,])(?:~\w*/|\.\./|/(?=[\w.])|[A-Za-z]:[\\/]|\\\\|file:/)[^\s`\"')\],]+")


def provenance_tables(results: Results) -> list[Table]:
    settings = Table(
        "settings", _("Settings"), [Column(_("Setting")), Column(_("Value"))], section_title=_("File")
    )
    for stage in CONF_FOLDERS:
        for name, value in results.conf(stage).items():
            settings.add(f"--{name}", value, section=f"{stage}.conf")
    software = Table("versions", _("Software"), [Column(_("Program")), Column(_("Version"))])
    for name, version in versions(results).items():
        software.add(name, version)
    return [settings, software]


def versions(results: Results) -> dict[str, str]:
    """Kaldi's is the one that made the MFCCs, which it gives in every line of its log."""
    log = results.exp / "mfcc" / "log" / "mfcc.1.log"
    kaldi = re.search(rb"compute-mfcc-feats\[(\d[\w.~+-]*)", log.read_bytes() if log.exists() else b"")
    found = {"vcd_mandarin": __version__, "Kaldi": kaldi[1].decode() if kaldi else _("not recorded")}
    libraries = (
        (*_LIBRARIES, "torch", "transformers") if read_identity(results.folder("encoder")) else _LIBRARIES
    )
    return (
        found | {"Python": platform.python_version()} | {name: metadata.version(name) for name in libraries}
    )


def card_as_html(card: str) -> str:
    """The card may be a user's, so it can carry no markup of its own, fetch nothing and show no path."""
    markdown = MarkdownIt("js-default").disable(["image", "link", "autolink", "reference"])
    return str(markdown.render(_PATH.sub("(path)", card)))
