"""Maps made in other tools: Tiled, LDtk, text and CSV.

`opening.open_map` reads one without knowing what anything in it means. `interpreting.interpret`
applies a grammar to it. `editor.Editor` writes changes back, in the map's own format.
"""
