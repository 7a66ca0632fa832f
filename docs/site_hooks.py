"""For MkDocs: lets pages that are written to be read in the repository make a site too."""

import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]


def on_files(files, config):
    for picture in (*ROOT.glob("samples/*.png"), *ROOT.glob("samples/*.gif")):
        files.append(File(f"samples/{picture.name}", ROOT, config.site_dir, False))
    return files


def on_page_markdown(markdown, page, config, files):
    """The gallery comes along. A link to any other file outside the manual becomes its path."""
    out = "../" * (page.file.src_uri.count("/") + 1)
    markdown = re.sub(
        rf"\]\({re.escape(out)}(samples/\w+\.(?:png|gif))", rf"]({out[3:]}\1", markdown
    )
    markdown = re.sub(rf"\[([^]]*)\]\({re.escape(out)}([^)#]*)[^)]*\)", r"\1 (`\2`)", markdown)
    return re.sub(r"(?m)^```(\w+) (\S+)$", r'```\1 title="\2"', markdown)
