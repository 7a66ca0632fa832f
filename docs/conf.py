"""For Sphinx, which makes a site of pages that are also read in the repository."""

import re

from pygments.lexers.special import TextLexer

project = html_title = "levelc"
extensions = ["myst_parser"]
html_theme = "furo"
html_show_copyright = html_copy_source = False
myst_heading_anchors = 3
highlight_language = "text"


def with_contents(app, name, source):
    """The sidebar lists the pages that index.md links to, in its order and under its headings."""
    seen = set()
    for part in re.split(r"(?m)^## ", source[0]) if name == "index" else ():
        pages = dict.fromkeys(re.findall(r"\]\(([\w/-]+)\.md\)", part))
        caption = "" if not seen else f":caption: {part.splitlines()[0]}\n"
        listed = "".join(f"{page}\n" for page in pages if page not in seen)
        source[0] += f"\n```{{toctree}}\n:hidden:\n{caption}\n{listed}```\n"
        seen.update(pages)


def with_file_names(app, name, source):
    """An example's file name, which follows its language, becomes its caption."""
    source[0] = re.sub(r"(?m)^```(\w+) (\S+)$", r"```{code-block} \1\n:caption: \2\n", source[0])


def setup(app):
    app.connect("source-read", with_contents)
    app.connect("source-read", with_file_names)
    for language in ("lg", "map", "layers", "above", "prolog", "txt"):
        app.add_lexer(language, TextLexer)
