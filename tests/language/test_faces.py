"""What `levelc list` shows of a library."""

from conftest import build, run, write

from levelc.base import files
from levelc.compile.compiler import open_to_describe
from levelc.language.faces import face_of

HUTS = """// Huts.
use platformer
// Only for maintainers.
/// Draws a hut,
/// with a roof.
Hut(tall, cap = "a // b") -> box(1, tall) wall  Roof
Roof -> nothing  // Private.
let wall = surface  /// What walls are made of.
/// Not above it.

let idle = 1
"""


def test_only_declarations_with_three_slashes_are_offered():
    offers = [o for o in face_of(open_to_describe(write("huts.lg", HUTS))) if o.library == "huts"]
    assert [offer[2:] for offer in offers] == [
        ('Hut(tall, cap = "a // b")', "Draws a hut, with a roof.", False),
        ("let wall = surface", "What walls are made of.", True),
    ]


def test_the_command_tells_what_is_offered_from_what_may_be_overridden():
    shown = run("list", write("huts.lg", HUTS)).stdout
    assert (
        shown.index("huts offers:") < shown.index("Hut(") < shown.index("huts lets you override:")
    )
    assert "Private" not in shown and "platformer" in shown


def test_every_bundled_library_has_a_summary_and_a_face():
    for path in files.LIBRARIES.glob("*.lg"):
        assert path.read_text("utf-8").startswith("// "), path.name
        own = [o for o in face_of(open_to_describe(path.stem)) if o.library == path.stem]
        assert own or path.stem.startswith("handmade"), path.name
        assert all(offer.comment.endswith((".", ")", '"')) for offer in own), path.name
    assert "Restyle(" in run("list", "town_style").stdout


def test_an_ink_recolours_a_librarys_art_only_if_ones_own_art_doesnt_use_it():
    def turf(more):
        return build(f"Main -> surface\n{more}").tile(0, 0).look["top"][0]["inks"]["g"]

    ink = 'inks "g" = "#ff00ff"\n'
    assert turf(ink) == "#ff00ff" != turf("")
    assert turf(ink + "entity gem { art = Mine }\nart Mine\n  | g |") == turf("")
