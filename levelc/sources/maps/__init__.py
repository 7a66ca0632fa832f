"""Maps made in other tools: Tiled, LDtk, text and CSV.

`opener.open_map` reads one without knowing what anything in it means. `interpreter.interpret`
applies a grammar to it. `editor.Editor` writes changes back, in the map's own format.
"""
