"""Finding a grammar's files, and merging its libraries under its own declarations."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import pairwise
from pathlib import Path

from levelc.base import files
from levelc.base.errors import InputError, Source, Span, suggest, suggest_or_list
from levelc.language.builtins.functions import FUNCTIONS
from levelc.language.comments import offered_by
from levelc.language.evaluate import BUILT_IN_NAMES
from levelc.language.line_replacement import replaces
from levelc.language.lp_header import Header, read_header
from levelc.language.parse_cache import parse
from levelc.language.phrases import PhraseGrouper, Signatures
from levelc.language.shadowing import Shadowing
from levelc.language.tree import Declaration, Expr, Rule, all_steps

FIRST_STAGE = "layout"
_SINGLE = ("level", "wrap", "teams", "movement", "game")
_KEYED = ("measure", "look", "legend", "inks")
_LINES = ("place", "require", "prefer")
# A library's declaration may be replaced by one of the same kind, or of a kind paired with it.
_INTERCHANGEABLE = ({"let", "param"}, {"block", "rule"})
# No user's name changes how a bundled rule is grouped. A span holds all of its file's text.
_GROUPED: dict[Span, Rule] = {}


@dataclass
class Grammar:
    """Declarations after merging. `names` holds all that an expression can name, but rules."""

    source: Source
    sources: list[Source] = field(default_factory=list)
    names: dict[str, Declaration] = field(default_factory=dict)
    rules: dict[str, list[Rule]] = field(default_factory=dict)
    single: dict[str, Declaration] = field(default_factory=dict)
    keyed: dict[str, dict[str, Expr]] = field(default_factory=lambda: {k: {} for k in _KEYED})
    bundled_inks: dict[str, Expr] = field(default_factory=dict)
    stages: list[str] = field(default_factory=lambda: [FIRST_STAGE])
    lines: list[tuple[str, Declaration]] = field(default_factory=list)  # With their stages.
    imports: list[Declaration] = field(default_factory=list)
    goals: list[Declaration] = field(default_factory=list)  # The lines that `evolve` reads.
    varied: list[Declaration] = field(default_factory=list)
    while_breeding: dict[str, Expr] = field(default_factory=dict)  # From `vary with` lines.
    # Of what took a library's name without `override`: where that one is.
    displaced: dict[str, Span] = field(default_factory=dict)
    merged: set[str] = field(default_factory=set)  # The names that add to a library's.

    @property
    def name(self) -> str:
        return Path(self.source.name).stem

    @cached_property
    def game_blocks(self) -> frozenset[str]:
        """The names of Minecraft's blocks, in any version, if there is a `game` line."""
        if "game" not in self.single:
            return frozenset()
        from levelc.minecraft.catalogue import block_ids
        from levelc.minecraft.table import NEWEST, VERSIONS

        return frozenset((*block_ids(min(VERSIONS)), *block_ids(NEWEST)))

    def declared(self, kind: str) -> list[Declaration]:
        return [declaration for declaration in self.names.values() if declaration.kind == kind]


def find_grammar(name: str) -> Source:
    """A path, or else a bundled name. A bare name never picks up a file called `name.lg`."""
    path = Path(name)
    if path.suffix.lower() in (".json", ".png", ".tmx", ".tmj", ".world", ".ldtk", ".csv"):
        raise InputError(
            f"{name} is not a grammar",
            hints=["`levelc check` and `levelc render` take saved levels and maps"],
        )
    if not path.is_file() and not path.suffix and len(path.parts) == 1:
        for folder in (files.GRAMMARS, files.LIBRARIES):
            for bundled in folder.glob("*.lg"):
                if bundled.stem == name.lower():
                    return files.read_source(bundled, bundled.name)
        own = [f"did you mean `{name}.lg`?"] if Path(f"{name}.lg").is_file() else []
        hints = own or suggest_or_list(name, files.bundled_names())
        raise InputError(f"there is no grammar called `{name}`", hints=hints)
    return files.read_source(path)


def confined(name: str | Path, asker: Span, root: Source) -> tuple[Path, str]:
    """A file's real path, and what to call it, unless it lies outside the grammar's folder.

    A name is as a grammar wrote it, and counts from the file that asks.
    """
    here = asker.source.path
    assert here and root.path
    is_absolute = isinstance(name, str) and (name[:1] == "/" or ":" in name or "\\" in name)
    try:
        path = None if is_absolute else (here.parent / name).resolve()
    except (OSError, RuntimeError, ValueError):
        raise InputError(f"`{name}` can't be the name of a file", asker) from None
    if path is None or not path.is_relative_to(root.path.parent):
        raise InputError(
            f"`{name if isinstance(name, str) else name.name}` lies outside the grammar's folder",
            asker,
            ["a grammar reads only its own folder and the bundled files: copy the file in"],
        )
    return path, str(Path(root.name).parent / path.relative_to(root.path.parent))


def find_file(name: str, suffix: str, asker: Span, root: Source) -> Source | None:
    """Look beside the file that asks, and then among the bundled files, and nowhere else."""
    relative = name if name.lower().endswith(suffix) else name + suffix
    here = asker.source.path
    if here and root.path and not files.is_bundled(here):
        path, shown = confined(relative, asker, root)
        files.notice(path)
        if os.path.isfile(path) and path != here:
            return files.read_source(path, shown)
    folders = (files.CONSTRAINTS,) if suffix == ".lp" else (files.LIBRARIES, files.GRAMMARS)
    for folder in folders:
        if relative in _names_at_first(folder) or relative in os.listdir(folder):
            return files.read_source(folder / relative, relative)
    return None


@cache
def _names_at_first(folder: Path) -> list[str]:
    return os.listdir(folder)


def known_files(suffix: str, asker: Span) -> list[str]:
    folders = [files.CONSTRAINTS, files.LIBRARIES, files.GRAMMARS]
    folders += [asker.source.path.parent] if asker.source.path else []
    return sorted({path.stem for folder in folders for path in folder.glob(f"*{suffix}")})


def find_header(subject: Expr, root: Source) -> Header:
    source = find_file(subject.value, ".lp", subject.span, root)
    if source is None:
        hints = suggest(subject.value, known_files(".lp", subject.span))
        hints = hints or (f"for one of your own, put `{subject.value}.lp` beside the grammar",)
        if subject.value in FUNCTIONS:
            hints = (
                f"`{subject.value}` is for rules and `measure` lines; here, `count` some cells",
            )
        raise InputError(f"unknown requirement `{subject.value}`", subject.span, hints)
    return read_header(source)


def load(source: Source, signatures: Signatures) -> Grammar:
    loader = _Loader(grammar := Grammar(source))
    if source.path != (core := files.LIBRARIES / "core.lg"):
        loader.add(files.read_source(core, core.name), ())
    loader.add(source, ())
    own = {file: names & signatures.keys() for file, names in loader.own_names.items()}
    shadowing = Shadowing(grammar.names, grammar.rules, grammar.game_blocks, own)
    phrases = PhraseGrouper(signatures, shadowing)
    bundled = set(filter(files.is_bundled_source, grammar.sources))

    def grouped(rule: Rule) -> Rule:
        known = _GROUPED if rule.span.source in bundled else {}
        if rule.span not in known:
            known[rule.span] = rule._replace(body=phrases.group(rule.body))
        return known[rule.span]

    grammar.rules = {name: list(map(grouped, group)) for name, group in grammar.rules.items()}
    return grammar


class _Loader:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        # For each of the user's files, the names from it and from those before it.
        self.own_names: dict[Source, set[str]] = {}

    def add(self, source: Source, users: tuple[Source, ...]) -> None:
        """Merge a file: first the libraries that it uses, then its own declarations."""
        grammar, items = self.grammar, parse(source)
        for item in items:
            if isinstance(item, Declaration) and item.kind == "use":
                self._use(item, (*users, source))
        grammar.sources.append(source)
        if not files.is_bundled_source(source):
            written = {d.name for d in grammar.names.values() if d.kind in ("tile", "entity")}
            self.own_names[source] = written.union(_names_in(items), *self.own_names.values())
        stage = FIRST_STAGE
        for item in items:
            if isinstance(item, Rule):
                self._add_rule(item)
            elif item.kind == "stage":
                stage = item.name
                grammar.stages += [] if stage in grammar.stages else [stage]
            elif item.kind in _LINES:
                self._add_line(stage, item)
            elif item.kind == "import":
                grammar.imports.append(item)
            elif item.kind in ("maximize", "minimize", "vary"):
                lines = grammar.varied if item.kind == "vary" else grammar.goals
                lines[:] = [*(old for old in lines if old.span.source == source), item]
            elif item.kind == "vary with":
                grammar.while_breeding |= item.fields
            elif item.kind in _KEYED:
                grammar.keyed[item.kind] |= item.fields
                if item.kind == "inks" and files.is_bundled_source(source):
                    grammar.bundled_inks |= item.fields
            elif item.kind in _SINGLE:
                self._refuse_twice(grammar.single.get(item.kind), item, item.kind)
                if not _spares(item, grammar.single.get(item.kind)):
                    grammar.single[item.kind] = item
            elif item.kind == "trait":
                for name in item.words:
                    self._add_name(item._replace(name=name))
            elif item.kind != "use":
                self._add_name(item)

    def _use(self, use: Declaration, users: tuple[Source, ...]) -> None:
        library = find_file(use.name, ".lg", use.span, self.grammar.source)
        if library is None:
            if use.name == Path(use.span.source.name).stem:
                raise InputError("a file can't use itself", use.span)
            hints = suggest_or_list(use.name, known_files(".lg", use.span))
            raise InputError(f"there is no library called `{use.name}`", use.span, hints)
        if any(user.path == library.path for user in users):
            circle = " -> ".join(source.name for source in (*users, library))
            raise InputError(f"these files use each other in a circle: {circle}", use.span)
        if all(loaded.path != library.path for loaded in self.grammar.sources):
            self.add(library, users)

    def _refuse_twice(
        self, old: Declaration | Rule | None, new: Declaration | Rule, name: str
    ) -> None:
        if old and old.span.source == new.span.source:
            raise InputError(f"`{name}` is declared twice", [old.span, new.span])

    def _displace(self, new: Declaration | Rule, kind: str) -> Declaration | None:
        """Check that `new` may take its name, and return the library declaration that had it."""
        rules, old = self.grammar.rules, self.grammar.names.get(new.name)
        if new.name in BUILT_IN_NAMES:
            raise InputError(f"`{new.name}` is a built-in name", new.span, ["choose another"])
        self._refuse_twice(old, new, new.name)
        if old and old.kind != kind and {old.kind, kind} not in _INTERCHANGEABLE:
            article = "an" if old.kind[0] in "ae" else "a"
            message = f"`{new.name}` is already the name of {article} {old.kind}, at {old.span}"
            raise InputError(message, new.span, ["choose another"])
        self._note_override(new, old or next(iter(rules.get(new.name, ())), None))
        if kind != "rule" and new.name in rules:
            self._refuse_twice(rules.pop(new.name)[0], new, new.name)
        return old

    def _note_override(self, new: Declaration | Rule, old: Declaration | Rule | None) -> None:
        grammar = self.grammar
        if new.is_override and not old:
            hints = suggest(new.name, (*grammar.rules, *grammar.names))
            raise InputError(f"no library has a `{new.name}` to override", new.span, hints)
        if new.is_override:
            grammar.displaced.pop(new.name, None)
        elif old and old.span.source != new.span.source:
            # Most changes to a tile are plainly meant, but not one that makes terrain of scenery.
            hardens = self._has_traits(new) and not self._has_traits(old)
            if new.name[0].isupper() or hardens or self._takes_internal_value(new, old):
                grammar.displaced[new.name] = old.span

    def _takes_internal_value(self, new: Declaration | Rule, old: Declaration | Rule) -> bool:
        """A user can't be expected to know the `let`s that no bundled library offers."""
        return (
            isinstance(old, Declaration)
            and old.kind == "let"
            and files.is_bundled_source(old.span.source)
            and not files.is_bundled_source(new.span.source)
            and not any(old.name in offered_by(source) for source in self.grammar.sources)
        )

    def _has_traits(self, item: Declaration | Rule) -> bool:
        traits = {trait.name for trait in self.grammar.declared("trait")}
        return (
            isinstance(item, Declaration) and item.kind == "tile" and bool(traits & {*item.fields})
        )

    def _add_name(self, new: Declaration) -> None:
        old = self._displace(new, new.kind)
        if old and old.kind == new.kind and new.kind in ("tile", "entity", "param"):
            self.grammar.merged.add(new.name)
            new = new._replace(fields=old.fields | new.fields, words=new.words or old.words)
        self.grammar.names[new.name] = new

    def _add_rule(self, rule: Rule) -> None:
        if self._displace(rule, "rule"):
            del self.grammar.names[rule.name]
        own = [
            r for r in self.grammar.rules.get(rule.name, []) if r.span.source == rule.span.source
        ]
        if own and own[-1].guard is None:
            raise InputError(
                f"the second `{rule.name}` would never be used, as the first has no `if`",
                [own[-1].span, rule.span],
                ["to choose at random, write one rule with `|` between the alternatives"],
            )
        self.grammar.rules[rule.name] = [*own, rule]

    def _add_line(self, stage: str, new: Declaration) -> None:
        lines, header_of = self.grammar.lines, partial(find_header, root=self.grammar.source)
        inherited = [
            index
            for index, (_, old) in enumerate(lines)
            if old.span.source != new.span.source and replaces(new, old, header_of)
        ]
        if inherited:
            lines[inherited[0]] = (stage, new)
        else:
            lines.append((stage, new))
        for index in reversed(inherited[1:]):
            del lines[index]


def _spares(new: Declaration, old: Declaration | None) -> bool:
    """A bundled default never replaces the user's own physics, whatever the order of `use`."""
    return (
        new.kind == "movement"
        and old is not None
        and new.fields["call"].value == old.fields["call"].value
        and files.is_bundled_source(new.span.source)
        and not files.is_bundled_source(old.span.source)
    )


def _names_in(items: Iterable[Declaration | Rule]) -> Iterator[str]:
    """All that a file gives a name to, before its words are grouped."""
    for item in items:
        if isinstance(item, Declaration):
            yield from (item.name, *item.words) if item.kind != "use" else ()
            continue
        yield from (name for name, _ in item.parameters)
        steps = list(all_steps(item.body))
        yield from (step.name for step in steps if step.kind == "let")
        yield from (step.name for before, step in pairwise(steps) if before.name == "region")
